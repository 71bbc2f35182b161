// Package run is "yarnkit run": it runs any command in containers, and brings back
// what that printed and wrote. The yarnkit binary plays every role.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/batch"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// placeholder in an argument stands for the line.
	placeholder = "{}"
	// cachedSize is the size from which a file is uploaded only once.
	cachedSize = 8 << 20
	maxCopies  = 100_000

	workerRole = "worker"
	memberRole = "member"
)

// A Plan is what to run.
type Plan struct {
	batch.Settings
	Command []string
	// Count is the number of copies, or with Each the most workers. Zero means 1, or 10 workers.
	Count int
	Gang  bool
	// Each is the local file with a task on each line, or "-" for standard input.
	Each     string
	FailFast bool
	// Files and Archives are each a PATH or a PATH#NAME.
	Files, Archives []string
}

// Check finds what is wrong with the command line.
func (p *Plan) Check() error {
	switch {
	case len(p.Command) == 0:
		return errors.New("name a command after --, as in: yarnkit run -n 2 -- hostname")
	case p.Count < 0 || p.Count > maxCopies:
		return fmt.Errorf("-n must be from 1 to %d", maxCopies)
	case p.Gang && p.Each != "":
		return errors.New("--gang cannot go with --each")
	}
	return p.Settings.Check()
}

// Submit runs the plan to its end, or with Detach only starts it.
func (p *Plan) Submit(ctx context.Context, s batch.Submitter, stdin io.Reader) error {
	s.Settings, s.OutputDir = &p.Settings, p.Output
	p.Name = cmp.Or(p.Name, strings.ToValidUTF8(path.Base(p.Command[0]), "?"))
	spec := p.Spec()
	spec.Master.Env = nil // The variables are the command's.
	for i, arg := range slices.Concat(p.Files, p.Archives) {
		spec.Files = append(spec.Files, p.fileOf(arg, i >= len(p.Files)))
	}
	var list string
	if p.Each != "" {
		copied, lines, err := copyList(ctx, p.Each, stdin)
		if err != nil {
			return err
		}
		list = copied
		defer os.Remove(list)
		if lines == 0 {
			fmt.Fprintln(s.Stderr, "The list has no lines.")
		}
		spec.Files = append(spec.Files, appsubmit.File{Path: list, Name: listFile})
	}
	if !p.Detach {
		if err := s.Collector.Check(); err != nil {
			return err
		}
		if s.FailedFile != "" {
			if err := markAllUnfinished(s.FailedFile, list, p.Each); err != nil {
				return fmt.Errorf("the file for failed lines: %w", err)
			}
		}
	}
	plan, err := batch.EncodePlan(p)
	if err != nil {
		return err
	}
	_, err = s.Run(ctx, spec, plan)
	return err
}

func isLocal(location string) bool { return !hadoopfs.IsURL(location) }

// fileOf reads PATH[#NAME]. A local file whose own name has a # is taken whole.
func (p *Plan) fileOf(arg string, unpack bool) appsubmit.File {
	file := appsubmit.File{Path: arg, Unpack: unpack, WorkersOnly: true}
	if i := strings.LastIndex(arg, "#"); i >= 0 {
		if _, err := os.Stat(arg); err != nil {
			file.Path, file.Name = arg[:i], arg[i+1:]
		}
	}
	if isLocal(file.Path) {
		file.Cached = !p.Local && isLarge(file.Path)
	} else {
		file.Visibility = yarn.VisibilityPrivate // Nodes keep it for the user's next run.
	}
	return file
}

// isLarge reports whether a file, or a folder in all, is worth caching. Submit reports what cannot be read.
func isLarge(root string) bool {
	var size int64
	root, _ = filepath.EvalSymlinks(root)
	_ = filepath.Walk(root, func(_ string, info os.FileInfo, err error) error {
		if err == nil {
			if size += info.Size(); size >= cachedSize {
				return filepath.SkipAll
			}
		}
		return err
	})
	return size >= cachedSize
}

// PlayRole never returns in a container that [Plan.Submit] has started. Anywhere else it does nothing.
func PlayRole() {
	role, inContainer := batch.Role()
	if !inContainer {
		return
	}
	os.Exit(batch.Play(role, func(ctx context.Context, c *batch.Container, p *Plan) error {
		if role != batch.MasterRole {
			return (&runner{Plan: p, container: c}).serve(ctx, role)
		}
		return c.RunMaster(ctx, func(ctx context.Context, m *appmaster.Master) error {
			return (&leader{Plan: p, container: c, master: m}).lead(ctx)
		})
	}))
}
