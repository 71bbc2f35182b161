package service

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/internal/wire/launch"
	"github.com/yarnkit/yarnkit/service/internal/plan"
)

// A finder turns a Spec's sources into URLs. It asks about each only once.
type finder struct {
	sources sources
	dir     string
	// found is by source. A local file's URL is its path here until it is uploaded.
	found map[string]plan.File
}

func (f *finder) localPath(source string) (string, error) {
	name, err := filepath.Abs(filepath.Join(f.dir, filepath.FromSlash(source)))
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(name); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file; pack a folder into an archive", name)
	}
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	return name, file.Close()
}

func (f *finder) locate(ctx context.Context, source string) (plan.File, error) {
	if isLocalSource(source) {
		name, err := f.localPath(source)
		return plan.File{URL: name}, err
	}
	url, info, err := f.sources.locate(ctx, source)
	if errors.Is(err, fs.ErrNotExist) && !path.IsAbs(source) {
		if _, absent := f.localPath(source); absent == nil {
			err = fmt.Errorf("%w (for the local file, write ./%s)", err, source)
		}
	}
	if err == nil && info.IsDir() {
		err = fmt.Errorf("%s is a folder; pack it into an archive", url)
	}
	return plan.File{URL: url, Stamp: fmt.Sprintf("%d-%d", info.Size, info.ModTime.UnixMilli())}, err
}

// find checks that a source exists, and that a NodeManager can fetch it.
func (f *finder) find(ctx context.Context, at place, source string) {
	if _, done := f.found[source]; done || at.found.full() {
		return
	}
	file, err := f.locate(ctx, source)
	if err == nil {
		err = launch.CheckName(path.Base(filepath.ToSlash(file.URL)))
	}
	if err != nil {
		at.fail("%w", err)
		return
	}
	f.found[source] = file
}

// upload needs to set no Stamp, since the URL changes with the content.
func (f *finder) upload(ctx context.Context) error {
	for _, source := range slices.Sorted(maps.Keys(f.found)) {
		if isLocalSource(source) {
			url, err := f.sources.upload(ctx, f.found[source].URL)
			if err != nil {
				return fmt.Errorf("uploading %s: %w", source, err)
			}
			f.found[source] = plan.File{URL: url}
		}
	}
	return nil
}

// files returns the component's files, and the name under which each fetch is there. The two differ
// because a NodeManager links a source only once.
func (f *finder) files(d *componentDraft) (files []plan.File, names map[string]string) {
	isTemplate := func(fetch fetch) bool {
		return slices.ContainsFunc(d.Process.Configs, func(c plan.Config) bool { return c.Source == fetch.Name })
	}
	var visible, templates []fetch
	for _, fetch := range d.fetches {
		if isTemplate(fetch) {
			templates = append(templates, fetch)
		} else {
			visible = append(visible, fetch)
		}
	}
	names = map[string]string{}
	for i, fetch := range slices.Concat(visible, templates) {
		file, found := fetch.File, f.found[fetch.source]
		file.URL, file.Stamp = found.URL, found.Stamp
		switch same := slices.IndexFunc(files, func(other plan.File) bool { return other.URL == file.URL && other.Unpack == file.Unpack }); {
		case same < 0:
			files, names[file.Name] = append(files, file), file.Name
		case i >= len(visible):
			names[file.Name] = files[same].Name
		default:
			fetch.at.fail("%q has the same source, and a NodeManager would link only one of them", files[same].Name)
		}
	}
	return files, names
}

func (f *finder) findKeytab(ctx context.Context, at place, keytab string, a *plan.Application) {
	var err error
	switch onNode, isFileURL := strings.CutPrefix(keytab, "file:"); {
	case keytab == "":
	case isFileURL:
		if a.NodeKeytab = strings.TrimPrefix(onNode, "//"); !path.IsAbs(a.NodeKeytab) {
			err = errors.New("want an absolute path and no host, as in file:///etc/security/web.keytab")
		}
	case isLocalSource(keytab):
		a.LocalKeytab, err = f.localPath(keytab)
	default:
		var file plan.File
		file, err = f.locate(ctx, keytab)
		a.ClusterKeytab = file.URL
	}
	if err != nil {
		at.fail("%w", err)
	}
}
