package appmaster

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"time"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/pace"
)

// A stateDir is the folder that outlives an attempt. It is nil in an application without one.
//
//	channel                the address of the latest attempt
//	pools/NAME/*.journal   results
//	gangs/NAME.json        the latest generation
type stateDir struct {
	fsys hadoopfs.FS
	dir  string
	// custom says that workers are given the file system, and so need no URL.
	custom bool
}

func (m *Master) openState() (err error) {
	o := m.options
	state := &stateDir{fsys: o.FileSystem, dir: cmp.Or(o.StateDir, o.Container.StagingDir), custom: o.FileSystem != nil}
	if state.dir == "" {
		return nil
	}
	if !state.custom {
		state.fsys, state.dir, err = hadoopfs.Open(o.Config, state.dir, o.caller().ForStorage())
		if err != nil {
			return fmt.Errorf("opening the state folder: %w", err)
		}
		m.onClose(func() { _ = state.fsys.Close() })
	}
	state.dir = path.Join(state.dir, m.Attempt().App.String())
	m.state = state
	return nil
}

// recovering reports whether an earlier attempt may have recorded something.
func (m *Master) recovering() bool { return m.state != nil && m.Attempt().Seq > 1 }

func (s *stateDir) path(elements ...string) string { return path.Join(s.dir, path.Join(elements...)) }

func (s *stateDir) write(ctx context.Context, name string, content []byte) error {
	return s.fsys.Create(ctx, name, bytes.NewReader(content), 0o600)
}

// addressLocation is how a worker names the file with the channel's address.
func (s *stateDir) addressLocation() string {
	switch {
	case s == nil:
		return ""
	case s.custom:
		return s.path("channel")
	default:
		return s.fsys.URL(s.path("channel"))
	}
}

// publishAddress keeps trying, and holds nothing up: only survivors depend on it.
func (m *Master) publishAddress() {
	for m.state != nil {
		err := m.state.write(m.life, m.state.path("channel"), []byte(m.address+"\n"))
		if err == nil || m.life.Err() != nil {
			return
		}
		m.warn(fmt.Errorf("publishing the ApplicationMaster's address: %w", err))
		if pace.Sleep(m.life, 10*time.Second) != nil {
			return
		}
	}
}
