package yarntest_test

import (
	"context"
	"io"
	"io/fs"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/conformance/filesystem"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func TestTheFileSystemInMemoryKeepsTheContract(t *testing.T) {
	filesystem.Check(t, yarntest.NewFileSystem(nil), "/test")
}

func TestAFileSystemFailsAsItIsTold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, fsys := t.Context(), yarntest.NewFileSystem(nil)
		create := func(name string) error { return fsys.Create(ctx, name, strings.NewReader("text"), 0o600) }
		stat := func(ctx context.Context, name string) error { _, err := fsys.Stat(ctx, name); return err }
		require.NoError(t, create("/a"))

		file, err := fsys.Open(ctx, "/a", 0, -1)
		require.NoError(t, err)
		fsys.Stop(time.Minute)
		_, err = io.ReadAll(file)
		assert.ErrorIs(t, err, yarn.ErrUnreachable)
		assert.ErrorIs(t, create("/b"), yarn.ErrUnreachable)
		time.Sleep(time.Minute)
		assert.ErrorIs(t, stat(ctx, "/b"), fs.ErrNotExist)

		start := time.Now()
		fsys.Freeze(time.Minute)
		brief, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		assert.ErrorIs(t, stat(brief, "/a"), context.DeadlineExceeded)
		assert.NoError(t, stat(ctx, "/a"))
		assert.Equal(t, time.Minute, time.Since(start))

		require.NoError(t, fsys.Inject(yarntest.FileFault{Method: "Create", Name: "lost", After: true, Times: 2, Err: io.ErrUnexpectedEOF}))
		assert.NoError(t, create("/other"))
		assert.EqualError(t, create("/lost"), "create memory:///lost: unexpected EOF")
		assert.NoError(t, stat(ctx, "/lost"), "it took effect")
		assert.Error(t, create("/lost"))
		assert.NoError(t, create("/lost"))
		assert.Equal(t, 6, fsys.Calls("Create"))

		require.NoError(t, fsys.Inject(yarntest.FileFault{Times: -1, Err: fs.ErrPermission}))
		assert.ErrorIs(t, stat(ctx, "/a"), fs.ErrPermission)
		fsys.ClearFaults()
		assert.NoError(t, stat(ctx, "/a"))

		assert.ErrorContains(t, fsys.Inject(yarntest.FileFault{Method: "create", Err: io.EOF}), `no method "create"`)
		assert.ErrorContains(t, fsys.Inject(yarntest.FileFault{}), "needs a Delay or an Err")
	})
}
