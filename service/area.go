package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/files/staging"
	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/service/internal/store"
)

// areaKey is the setting that keeps services somewhere other than in the staging area.
const areaKey = "yarnkit.service-dir"

// An area holds the folders of one user's services.
type area struct {
	hadoopfs.FS
	rm *client.Client
	// root may be shared with other users, and dir is the user's own.
	root, dir string
}

func openArea(ctx context.Context, rm *client.Client) (a *area, err error) {
	location := cmp.Or(rm.Config().Get(areaKey), rm.Config().Get(staging.Key))
	if location == staging.Off {
		return nil, fmt.Errorf("a service needs a file system, but %s is %q: %w", staging.Key, staging.Off, errors.ErrUnsupported)
	}
	a = &area{rm: rm}
	if a.FS, a.root, err = staging.Open(ctx, rm.Config(), location, a.storage()); err != nil {
		return nil, err
	}
	a.dir = path.Join(a.root, "services-"+staging.PlainName(rm.Options().Credentials.User()))
	return a, nil
}

func (a *area) storage() hadoopfs.Options { return caller.Options(a.rm.Options()).ForStorage() }

func (a *area) folder(name string) store.Folder {
	return store.Folder{FS: a.FS, Dir: path.Join(a.dir, name)}
}

// makePrivate must come before any write. The user's folder guards all that is in it.
func (a *area) makePrivate(ctx context.Context) error {
	_, err := staging.MakePrivate(ctx, a.FS, a.root, a.dir)
	return err
}

func (a *area) names(ctx context.Context) (names []string, err error) {
	entries, err := a.ReadDir(ctx, a.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if entry.IsDir() && checkName(entry.Name) == nil {
			names = append(names, entry.Name)
		}
	}
	return names, err
}

// makePlan checks spec against the cluster, uploads its local files, and logs its warnings.
func (a *area) makePlan(ctx context.Context, spec Spec) (*plan.Service, error) {
	types, err := a.rm.ResourceTypes(ctx)
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return nil, err
	}
	if err := a.makePrivate(ctx); err != nil {
		return nil, err
	}
	folder := a.folder(spec.Name)
	p, warnings, err := spec.makePlan(ctx, surroundings{
		conf: a.rm.Config(), user: a.rm.Options().Credentials.User(), serviceURL: a.URL(folder.Dir), types: types, sources: areaSources{a, folder},
	})
	for _, warning := range warnings {
		a.rm.Options().Logger.WarnContext(ctx, warning)
	}
	return &p, err
}

type areaSources struct {
	*area
	folder store.Folder
}

func (s areaSources) locate(ctx context.Context, location string) (url string, info hadoopfs.FileInfo, err error) {
	inHome := !hadoopfs.IsURL(location) && !strings.HasPrefix(location, "/")
	opened := location
	if inHome {
		opened = "/"
	}
	fsys, name, err := hadoopfs.Open(s.rm.Config(), opened, s.storage())
	if err != nil {
		return "", info, err
	}
	defer fsys.Close()
	if inHome {
		home, err := fsys.Home(ctx)
		if err != nil {
			return "", info, err
		}
		name = path.Join(home, location)
	}
	info, err = fsys.Stat(ctx, name)
	return fsys.URL(name), info, err
}

func (s areaSources) upload(ctx context.Context, local string) (string, error) {
	return s.folder.Upload(ctx, local)
}

func (s areaSources) saved(ctx context.Context, name string) (spec Spec, err error) {
	other, err := Attach(ctx, s.rm, name, Options{})
	if err != nil {
		return spec, err
	}
	err = other.open(ctx, func(_ *area, view store.View) (err error) {
		spec, err = specOf(view.Next.Plan)
		return err
	})
	return spec, err
}
