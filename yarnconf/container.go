package yarnconf

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/yarnkit/yarnkit/internal/format/manifest"
	"github.com/yarnkit/yarnkit/yarn"
)

// ErrNotInContainer is returned by [LoadContainer] in a process that no
// NodeManager started.
var ErrNotInContainer = errors.New("not running in a YARN container: CONTAINER_ID is not set")

const containerIDVariable = "CONTAINER_ID"

// Container is what a process knows about the container that it runs in.
type Container struct {
	// ID identifies the container, and within it the attempt and the application.
	ID yarn.ContainerID
	// Host is the name by which the cluster knows this node.
	Host string
	// LogDir is a folder whose files count as this container's logs.
	LogDir string
	// LocalDirs are the application's scratch folders, one on each of the node's disks.
	LocalDirs []string

	// Files are the files that appsubmit staged, the executable among them.
	// An ApplicationMaster passes them on as [yarn.Launch.Files]; they then
	// give workers its settings too. A staged keytab is never among them.
	Files []yarn.LocalFile
	// Executable is the staged program's path from the working directory, such
	// as "./hello", to start a worker with. It is empty if none was staged.
	Executable string
	// StagingDir is the URL of the application's staging folder. It is empty
	// if the application was not started by appsubmit.
	StagingDir string

	// Principal and Keytab are the Kerberos principal and the path of its
	// keytab, in an ApplicationMaster that was submitted with them.
	Principal, Keytab string
}

// LoadContainer reads the environment that the NodeManager set, and the
// manifest that appsubmit shipped. Call it before changing the working
// directory, where the manifest may be.
func LoadContainer() (*Container, error) {
	text := os.Getenv(containerIDVariable)
	if text == "" {
		return nil, ErrNotInContainer
	}
	id, err := yarn.ParseContainerID(text)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", containerIDVariable, err)
	}
	c := &Container{ID: id, Host: os.Getenv("NM_HOST")}
	c.LogDir, _, _ = strings.Cut(os.Getenv("LOG_DIRS"), ",")
	if dirs := os.Getenv("LOCAL_DIRS"); dirs != "" {
		c.LocalDirs = strings.Split(dirs, ",")
	}
	if c.Principal = os.Getenv(manifest.EnvPrincipal); c.Principal != "" {
		if c.Keytab, err = filepath.Abs(manifest.KeytabName); err != nil {
			return nil, fmt.Errorf("find the staged keytab: %w", err)
		}
	}
	if err := c.addStaged(); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Container) addStaged() error {
	m, err := readManifest()
	if m == nil {
		return err
	}
	c.StagingDir, c.Executable = m.StagingDir, m.Executable
	for _, f := range m.Files {
		c.Files = append(c.Files, f.LocalFile())
	}
	if text := os.Getenv(manifest.EnvSelf); text != "" {
		var self manifest.File
		if err := json.Unmarshal([]byte(text), &self); err != nil {
			return fmt.Errorf("read %s: %w", manifest.EnvSelf, err)
		}
		c.Files = append(c.Files, self.LocalFile())
	}
	return nil
}

// readManifest returns nil outside a container, and in one that has no manifest.
func readManifest() (*manifest.Manifest, error) {
	if os.Getenv(containerIDVariable) == "" {
		return nil, nil
	}
	if content := os.Getenv(manifest.EnvContent); content != "" {
		return manifest.Read(strings.NewReader(content))
	}
	f, err := os.Open(manifest.Name)
	if errors.Is(err, fs.ErrNotExist) && os.Getenv(manifest.EnvSelf) == "" {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read the manifest in the container's working directory: %w", err)
	}
	defer func() { _ = f.Close() }()
	m, err := manifest.Read(f)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", manifest.Name, err)
	}
	return m, nil
}
