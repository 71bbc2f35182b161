package appmaster

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/pace"
)

const addressFile = "channel"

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
		return s.path(addressFile)
	default:
		return s.fsys.URL(s.path(addressFile))
	}
}

// publishAddress tries until it succeeds. Nothing waits for it, since only survivors need the file.
func (m *Master) publishAddress() {
	for tries := 1; m.state != nil; tries++ {
		err := tryStorage(m.life, storageTimeout/4, func(ctx context.Context) error {
			return m.state.write(ctx, m.state.path(addressFile), []byte(m.address+"\n"))
		})
		if err == nil || m.life.Err() != nil {
			return
		}
		if tries == 1 {
			m.warn(fmt.Errorf("publishing the ApplicationMaster's address: %w", err))
		}
		if pace.Sleep(m.life, longestStoragePause) != nil {
			return
		}
	}
}
