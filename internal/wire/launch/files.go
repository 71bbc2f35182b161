package launch

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/yarnkit/yarnkit/internal/wire/location"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// unsafeInNames would be read by the shell, as a NodeManager links files by script with no
// escaping; Hadoop takes a colon for the end of a scheme.
const unsafeInNames = "\"$`\\:"

var archiveSuffixes = []string{".zip", ".jar", ".tar", ".tar.gz", ".tgz"}

var visibilities = map[yarn.Visibility]protocol.LocalResourceVisibility{
	yarn.VisibilityApplication: protocol.LocalResourceVisibility_APPLICATION,
	yarn.VisibilityPrivate:     protocol.LocalResourceVisibility_PRIVATE,
	yarn.VisibilityPublic:      protocol.LocalResourceVisibility_PUBLIC,
}

// Files validates files and returns their wire form. An error matches [yarn.ErrInvalidRequest].
func Files(files []yarn.LocalFile) ([]*protocol.StringLocalResourceMap, error) {
	var entries []*protocol.StringLocalResourceMap
	type source struct {
		url    string
		unpack bool
	}
	names, sources := map[string]bool{}, map[source]string{}
	for _, file := range files {
		resource, err := localResource(file)
		from := source{file.URL, file.Unpack}
		switch {
		case err != nil:
		case names[file.Name]:
			err = errors.New("two files have this name")
		case sources[from] != "":
			err = fmt.Errorf("it has the same source as %q, and a NodeManager would link only one of them", sources[from])
		}
		if err != nil {
			return nil, invalid(fmt.Errorf("file %q: %w", file.Name, err))
		}
		names[file.Name], sources[from] = true, file.Name
		entries = append(entries, &protocol.StringLocalResourceMap{Key: &file.Name, Value: resource})
	}
	return entries, nil
}

// CheckName says why a container cannot have a link of this name, if it cannot.
func CheckName(name string) error {
	if !fs.ValidPath(name) || name == "." {
		return errors.New("the name must be a relative path inside the working directory")
	}
	tooLong := func(element string) bool { return len(element) > maxNameElement }
	if len(name) > maxName || slices.ContainsFunc(strings.Split(name, "/"), tooLong) {
		return fmt.Errorf("the name is too long: a node takes %d bytes between slashes, and %d in all", maxNameElement, maxName)
	}
	if path.Base(name) == "*" {
		return errors.New("a NodeManager takes the name * for a wildcard")
	}
	if strings.ContainsAny(name, unsafeInNames) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("a NodeManager cannot link a name with a control character or any of %s", unsafeInNames)
	}
	return nil
}

// IsArchive reports whether a NodeManager can unpack a source of this name.
func IsArchive(name string) bool {
	return slices.ContainsFunc(archiveSuffixes, func(suffix string) bool { return strings.HasSuffix(strings.ToLower(name), suffix) })
}

func localResource(file yarn.LocalFile) (*protocol.LocalResource, error) {
	if err := CheckName(file.Name); err != nil {
		return nil, err
	}
	source, err := sourceURL(file.URL)
	if err != nil {
		return nil, err
	}
	visibility, known := visibilities[file.Visibility]
	kind := protocol.LocalResourceType_FILE
	switch {
	case !known:
		return nil, fmt.Errorf("unknown visibility %d", file.Visibility)
	case file.ModTime.IsZero():
		return nil, errors.New("it needs the modification time of its source, which the NodeManager compares")
	case file.Unpack && !IsArchive(file.URL):
		return nil, fmt.Errorf("only a source that ends in %s can be unpacked", strings.Join(archiveSuffixes, ", "))
	case file.Unpack:
		kind = protocol.LocalResourceType_ARCHIVE
	}
	return &protocol.LocalResource{
		Resource:   source,
		Size:       &file.Size,
		Timestamp:  new(file.ModTime.UnixMilli()),
		Type:       &kind,
		Visibility: &visibility,
	}, nil
}

// sourceURL leaves an empty host or user out and sends -1 for no port: Java would print an empty
// user as "@" and an absent port as ":0".
func sourceURL(text string) (*protocol.URL, error) {
	l := location.Parse(text)
	if l.HasPassword() {
		return nil, errors.New("the URL of its source holds a password, which would end up in the nodes' logs")
	}
	origin, err := url.Parse(l.Root().String())
	if err != nil || !location.IsURL(text) || l.Path == "/" {
		return nil, fmt.Errorf("its source %q is not a URL such as hdfs://ns1/data/a.txt or file:///data/a.txt", text)
	}
	if err := CheckName(path.Base(l.Path)); err != nil {
		return nil, fmt.Errorf("its source %q: %w", text, err)
	}
	source := &protocol.URL{Scheme: &origin.Scheme, Port: new(int32(-1)), File: &l.Path}
	if host := origin.Hostname(); host != "" {
		source.Host = &host
	}
	if port, err := strconv.ParseUint(origin.Port(), 10, 16); err == nil {
		source.Port = new(int32(port))
	}
	if origin.User != nil {
		source.UserInfo = new(origin.User.String())
	}
	return source, nil
}
