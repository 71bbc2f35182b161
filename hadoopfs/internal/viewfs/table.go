// Package viewfs reads a viewfs mount table, which lays folders of several file
// systems out as one tree. The table is only configuration; no daemon knows of it.
package viewfs

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/internal/wire/location"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const keyPrefix = "fs.viewfs.mounttable."

// Table maps names in the tree to locations. It never changes once loaded.
type Table struct {
	// Name is the authority that selects this table.
	Name string
	// Homes is the folder that holds users' home folders.
	Homes string
	// links has the target of each mount point. A fall-back is a link at "/".
	links map[string]location.Location
}

// Load reads the table that the authority of a viewfs URL names.
func Load(conf *yarnconf.Config, authority string) (*Table, error) {
	name := cmp.Or(authority, conf.Get(keyPrefix+"default.name.key"), "default")
	prefix := keyPrefix + name + "."
	t := &Table{Name: name, Homes: path.Join("/", cmp.Or(conf.Get(prefix+"homedir"), "/user")), links: map[string]location.Location{}}
	for _, key := range conf.Keys() {
		entry, found := strings.CutPrefix(key, prefix)
		if !found {
			continue
		}
		if err := t.add(entry, conf.Get(key)); err != nil {
			return nil, fmt.Errorf("setting %s: %w", key, err)
		}
	}
	if len(t.links) == 0 {
		return nil, fmt.Errorf("the mount table %q is empty: no setting starts with %slink", name, prefix)
	}
	return t, nil
}

func (t *Table) add(entry, value string) error {
	kind, mountPoint, _ := strings.Cut(entry, ".")
	switch kind {
	case "link":
		if !path.IsAbs(mountPoint) {
			return fmt.Errorf("the mount point %q is not an absolute path", mountPoint)
		}
	case "linkFallback", "linkMergeSlash":
		mountPoint = "/"
	case "linkRegex", "linkNfly", "linkMerge":
		return fmt.Errorf("yarnkit does not follow a %s, only link, linkFallback and linkMergeSlash; "+
			"use the URL of the file system behind it", kind)
	default:
		return nil // such as homedir, or a key of a table whose name starts like this one's
	}
	mountPoint, target := path.Clean(mountPoint), location.Parse(value)
	if !location.IsURL(value) || target.Scheme == "viewfs" || target.HasPassword() {
		return fmt.Errorf("the target must be a URL such as hdfs://ns1%s, not on viewfs and with no password", mountPoint)
	}
	if _, taken := t.links[mountPoint]; taken {
		return fmt.Errorf("another setting mounts %s too", mountPoint)
	}
	target.Path = path.Clean(target.Path)
	t.links[mountPoint] = target
	return nil
}

// Resolve returns where name is stored, and the deepest mount point that holds it.
// The mount point is empty if there is none.
func (t *Table) Resolve(name string) (target location.Location, mountPoint string) {
	name = path.Join("/", name)
	for mountPoint = name; ; mountPoint = path.Dir(mountPoint) {
		if target, found := t.links[mountPoint]; found {
			target.Path = path.Join(target.Path, name[len(mountPoint):])
			return target, mountPoint
		}
		if mountPoint == "/" {
			return location.Location{}, ""
		}
	}
}

// Children returns the entries of dir that are mount points or lead to some, sorted.
func (t *Table) Children(dir string) []string {
	prefix := strings.TrimSuffix(path.Join("/", dir), "/") + "/"
	children := map[string]bool{}
	for mountPoint := range t.links {
		if rest, below := strings.CutPrefix(mountPoint, prefix); below && rest != "" {
			child, _, _ := strings.Cut(rest, "/")
			children[child] = true
		}
	}
	return slices.Sorted(maps.Keys(children))
}

// Roots returns the root of each file system that the table links to, once each.
func (t *Table) Roots() []location.Location {
	roots := map[location.Location]bool{}
	for _, target := range t.links {
		roots[target.Root()] = true
	}
	return slices.Collect(maps.Keys(roots))
}
