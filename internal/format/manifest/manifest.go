// Package manifest is the format in which a submitter tells an application's
// containers what they need to know: settings, and the files that it staged.
// It holds no secrets.
package manifest

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/yarnkit/yarnkit/yarn"
)

// Names in a container's working directory.
const (
	Name       = "yarnkit-manifest.json"
	KeytabName = "yarnkit.keytab" // in the ApplicationMaster's only
)

// Variables in the ApplicationMaster's environment.
const (
	// EnvContent holds the manifest itself if it is no longer than MaxInline,
	// which spares the ApplicationMaster's node a download.
	EnvContent = "YARNKIT_MANIFEST"
	// EnvSelf holds the manifest's own [File] entry, which cannot be inside it
	// because a file's time is known only once it has been written.
	EnvSelf = "YARNKIT_MANIFEST_FILE"
	// EnvPrincipal holds the principal of the keytab, if one was staged.
	EnvPrincipal = "YARNKIT_PRINCIPAL"
)

// KeepContainersKey is the setting that says whether containers outlive an attempt, which no daemon
// tells an ApplicationMaster.
const KeepContainersKey = "yarnkit.keep-containers"

// SecretAlias names, in an application's credentials, 32 random bytes that all
// its attempts and workers share and nobody else has.
const SecretAlias = "yarnkit.application-secret"

// Version changes only when an older reader would misread a manifest. Readers
// ignore fields that they do not know.
const Version = 1

// Limits on a manifest, in bytes.
const (
	MaxSize   = 16 << 20
	MaxInline = 32 << 10
)

// Manifest is the content of the file.
type Manifest struct {
	Version    int               `json:"version"`
	StagingDir string            `json:"stagingDir"`
	Executable string            `json:"executable,omitempty"`
	Settings   map[string]string `json:"settings"`
	Files      []File            `json:"files"`
}

// File is a [yarn.LocalFile] in a form that stays put when that type grows.
type File struct {
	Name       string          `json:"name"`
	URL        string          `json:"url"`
	ModifiedMS int64           `json:"modifiedMs"`
	Size       int64           `json:"size"`
	Unpack     bool            `json:"unpack,omitempty"`
	Visibility yarn.Visibility `json:"visibility,omitempty"`
}

// FileOf returns the entry for f.
func FileOf(f yarn.LocalFile) File {
	return File{f.Name, f.URL, f.ModTime.UnixMilli(), f.Size, f.Unpack, f.Visibility}
}

// LocalFile is the inverse of [FileOf].
func (f File) LocalFile() yarn.LocalFile {
	return yarn.LocalFile{
		Name: f.Name, URL: f.URL, ModTime: time.UnixMilli(f.ModifiedMS),
		Size: f.Size, Unpack: f.Unpack, Visibility: f.Visibility,
	}
}

var errTooLarge = fmt.Errorf("the manifest is over the limit of %d MiB", MaxSize>>20)

// Marshal encodes m in the current version.
func (m Manifest) Marshal() ([]byte, error) {
	m.Version = Version
	data, err := json.MarshalIndent(m, "", "\t")
	if len(data) > MaxSize {
		return nil, errTooLarge
	}
	return data, err
}

// Read decodes a manifest, and refuses one of another version.
func Read(r io.Reader) (*Manifest, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxSize {
		return nil, errTooLarge
	}
	var m Manifest
	err = json.Unmarshal(data, &m)
	// Unmarshal carries on past a field of the wrong type, so the version of a
	// manifest in another shape is still known.
	if m.Version != Version && (err == nil || m.Version != 0) {
		return nil, fmt.Errorf("the manifest has version %d and this program reads version %d; "+
			"build the submitter and this program with the same yarnkit", m.Version, Version)
	}
	if err != nil {
		return nil, err
	}
	return &m, nil
}
