package appsubmit

import (
	"cmp"
	"context"
	"encoding/json"
	"path"

	"github.com/yarnkit/yarnkit/internal/format/manifest"
)

// stage fills the application's folder. The sweep that it starts runs under
// sweepCtx, so that it can go on while the application is submitted.
func (s *submission) stage(ctx, sweepCtx context.Context) error {
	dir := path.Join(s.root.dir, s.context.ID.String())
	owner, err := s.root.makePrivate(ctx, dir)
	if err == nil || ctx.Err() != nil { // A cancelled call may have made it.
		s.dir = dir
	}
	if err != nil {
		return err
	}
	id := s.context.ID
	s.sweeping.Go(func() { s.root.sweep(sweepCtx, s.rm, id, owner) })

	cache := newCache(s.root, cmp.Or(owner, s.rm.Options().Credentials.User()), s.spec.BoundedCache)
	stopReports := reportUploads(s.sources, s.spec.OnUpload)
	err = uploadAll(ctx, s.root, dir, cache, s.sources)
	stopReports()
	if err != nil {
		return err
	}
	for _, source := range s.sources {
		if !source.WorkersOnly {
			s.context.Master.Files = append(s.context.Master.Files, source.staged)
		}
		if !source.masterOnly {
			s.files = append(s.files, source.staged)
		}
	}
	if err := s.stageManifest(ctx); err != nil {
		return err
	}
	if s.spec.BoundedCache && cache.missed.Load() {
		s.sweeping.Go(func() { cache.trim(sweepCtx, s.rm.Options().Logger, owner) })
	}
	return nil
}

func (s *submission) stageManifest(ctx context.Context) error {
	m := manifest.Manifest{StagingDir: s.root.URL(s.dir), Executable: s.executable, Settings: s.settings}
	for _, file := range s.files {
		m.Files = append(m.Files, manifest.FileOf(file))
	}
	content, err := m.Marshal()
	if err != nil {
		return err
	}
	source := &source{File: File{Name: manifest.Name, Content: content}}
	if err := source.upload(ctx, s.root, path.Join(s.dir, manifest.Name)); err != nil {
		return err
	}
	s.files = append(s.files, source.staged)
	if len(content) <= manifest.MaxInline {
		s.setMasterEnv(manifest.EnvContent, string(content))
	} else {
		s.context.Master.Files = append(s.context.Master.Files, source.staged)
	}
	entry, err := json.Marshal(manifest.FileOf(source.staged))
	s.setMasterEnv(manifest.EnvSelf, string(entry))
	return err
}
