package appsubmit

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/kerberos"
	"github.com/yarnkit/yarnkit/internal/wire/location"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// tokenSource is a file system that an application may need tokens for.
type tokenSource struct {
	fsys hadoopfs.FS
	// required says that the application is known to use it, and so cannot run without them.
	required bool
}

// findSources opens the file systems that the application needs tokens for. It does no network I/O.
func (t *tokenSet) findSources(ctx context.Context, spec Spec, staging *stagingRoot) error {
	if !kerberos.Enabled(t.rm.Config()) {
		return nil
	}
	required := slices.Clone(spec.TokensFor)
	if spec.FileSystem != nil {
		required = append(required, spec.FileSystem.URL("/"))
	}
	if staging != nil {
		required = append(required, staging.URL(staging.dir))
	}
	for _, file := range append([]File{{Path: spec.Master.Executable}}, spec.Files...) {
		if location.IsURL(file.Path) {
			required = append(required, file.Path)
		}
	}
	for _, where := range required {
		if err := t.addSource(spec.FileSystem, where, true); err != nil {
			return tokenError(where, err)
		}
	}
	for _, where := range optionalLocations(t.rm.Config()) {
		// A scheme that this program lacks, such as that of logs on an object store, needs no token of ours.
		if err := t.addSource(spec.FileSystem, where, false); err != nil && !errors.Is(err, errors.ErrUnsupported) {
			t.warn(ctx, where, err)
		}
	}
	return nil
}

func (t *tokenSet) addSource(custom hadoopfs.FS, where string, required bool) error {
	fsys, name, err := locate(t.rm, custom, where)
	if err != nil {
		return err
	}
	t.opened = append(t.opened, fsys)
	if lent, ok := fsys.(borrowed); ok {
		fsys = lent.FS // The wrapper hides the methods for tokens.
	}
	root := rootOf(t.rm.Config(), where)
	// On viewfs the application is sure to use only the file system behind this name.
	if target := fsys.URL(name); rootOf(t.rm.Config(), target) != root && location.Parse(root).Scheme == "viewfs" {
		if err := t.addSource(custom, target, required); err != nil {
			return err
		}
		required = false
	}
	if known, found := t.sources[root]; !found || required && !known.required {
		t.sources[root] = tokenSource{fsys, required}
	}
	return nil
}

// rootOf returns the URL of the root of the file system that holds where.
func rootOf(conf *yarnconf.Config, where string) string {
	return location.Parse(where).On(location.ParseDefault(conf.Get("fs.defaultFS"))).Root().String()
}

// optionalLocations includes the log folder even if the submitter's files do not
// enable aggregation, since the nodes' may, and then lose the logs of an
// application without that token.
func optionalLocations(conf *yarnconf.Config) []string {
	locations := []string{"/", conf.Get("yarn.nodemanager.remote-app-log-dir")}
	for _, format := range conf.Strings("yarn.log-aggregation.file-formats") {
		if dir := conf.Get("yarn.log-aggregation." + format + ".remote-app-log-dir"); dir != "" {
			locations = append(locations, dir)
		}
	}
	return locations
}

// sourceURLs lists the sources that issue tokens, for an ApplicationMaster with a keytab to fetch new ones from.
func (t *tokenSet) sourceURLs() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.sources)), func(url string) bool {
		switch t.sources[url].fsys.(type) {
		case hadoopfs.TokenIssuer, hadoopfs.TokensFS:
			return false
		}
		return true
	})
}
