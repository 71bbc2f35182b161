package appsubmit

import (
	"context"
	"errors"
	"path"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	cleanupTimeout = 10 * time.Second
	// sweepTimeout bounds what old leftovers can cost a new application. The
	// next one carries on.
	sweepTimeout = 3 * time.Second
	// forgottenAge tells an application that the ResourceManager has forgotten
	// from one that is still being staged.
	forgottenAge = 24 * time.Hour
)

// cleanupContext outlives ctx, whose end is often the reason for cleaning up.
func cleanupContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
}

// remove deletes the folder of an application. A failure is only logged, as it
// says nothing about the application and a later sweep tries again.
func (a stagingArea) remove(ctx context.Context, rm *client.Client, id yarn.ApplicationID) {
	if a.disabled() {
		return
	}
	ctx, cancel := cleanupContext(ctx)
	defer cancel()
	root, err := a.open(ctx, rm)
	if err == nil {
		defer root.Close()
		err = root.RemoveAll(ctx, path.Join(root.dir, id.String()))
	}
	if err != nil {
		rm.Options().Logger.WarnContext(ctx, "could not remove the staging folder", "application", id, "error", err)
	}
}

// sweep removes what owner's ended applications have left beside the folder of current.
// The owner is empty if the file system does not say.
func (r *stagingRoot) sweep(ctx context.Context, rm *client.Client, current yarn.ApplicationID, owner string) {
	ctx, cancel := context.WithTimeout(ctx, sweepTimeout)
	defer cancel()
	entries, err := r.ReadDir(ctx, r.dir)

	var group errgroup.Group
	group.SetLimit(parallelism)
	for _, entry := range entries {
		if !entry.IsDir() || owner != "" && entry.Owner != owner {
			continue
		}
		group.Go(func() error {
			id, err := yarn.ParseApplicationID(entry.Name)
			leftOver := err == nil && id != current && r.isLeftOver(ctx, rm, id, entry, current)
			if !leftOver && !r.isExpiredResult(ctx, rm, entry) {
				return nil
			}
			return r.RemoveAll(ctx, path.Join(r.dir, entry.Name))
		})
	}
	if err = errors.Join(err, group.Wait()); err != nil {
		rm.Options().Logger.DebugContext(ctx, "could not sweep the staging folder", "error", err)
	}
}

// isLeftOver is false when in doubt. An unknown id from another start of the
// ResourceManager may be running on another cluster that shares the file system.
func (r *stagingRoot) isLeftOver(ctx context.Context, rm *client.Client, id yarn.ApplicationID, dir hadoopfs.FileInfo, current yarn.ApplicationID) bool {
	report, err := rm.Application(ctx, id)
	if errors.Is(err, yarn.ErrApplicationNotFound) {
		if id.Cluster != current.Cluster || !r.isOlder(ctx, dir, forgottenAge) {
			return false
		}
		// A Router disowns an application that was sent straight to a ResourceManager, yet finds its attempts.
		// If it finds none, it answers as it does in an outage, which proves nothing.
		_, err := rm.Attempts(ctx, id)
		return errors.Is(err, yarn.ErrApplicationNotFound)
	}
	// Where folders have no owners, only the report tells whose this one is.
	hasOwner := dir.Owner != "" && hadoopfs.HasPermissions(r.FS, r.dir)
	return err == nil && report.State.Ended() && (hasOwner || report.User == rm.Options().Credentials.User())
}

// isOlder goes by a folder's files on a store that keeps no time for folders.
func (r *stagingRoot) isOlder(ctx context.Context, dir hadoopfs.FileInfo, age time.Duration) bool {
	changed := dir.ModTime
	if changed.IsZero() {
		files, _ := r.ReadDir(ctx, path.Join(r.dir, dir.Name)) // With no listing, its age stays unknown.
		for _, file := range files {
			if file.ModTime.After(changed) {
				changed = file.ModTime
			}
		}
	}
	return !changed.IsZero() && time.Since(changed) > age
}
