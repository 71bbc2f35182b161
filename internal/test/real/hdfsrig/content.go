//go:build hadoop

package hdfsrig

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

// Content returns size bytes that look random, and are the same for the same size.
func Content(size int64) io.Reader {
	var seed [32]byte
	binary.BigEndian.PutUint64(seed[:], uint64(size))
	return io.LimitReader(rand.NewChaCha8(seed), size)
}

// A Fault is something that happens once part of a transfer is done.
type Fault struct {
	After int64
	Do    func()
}

// copyWith copies src to dst, with the faults in between, and returns the hash of what it copied.
func copyWith(dst io.Writer, src io.Reader, faults []Fault) (string, error) {
	hash := sha256.New()
	dst = io.MultiWriter(dst, hash)
	var done int64
	for _, fault := range faults {
		if _, err := io.CopyN(dst, src, fault.After-done); err != nil {
			return "", err
		}
		done = fault.After
		fault.Do()
	}
	_, err := io.Copy(dst, src)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// TryWrite stores [Content] of this size, and returns its hash. The faults run on the caller's goroutine.
func (c *Client) TryWrite(name string, size int64, faults ...Fault) (string, error) {
	content, writer := io.Pipe()
	defer writer.CloseWithError(errors.New("the test has failed"))
	created := make(chan error, 1)
	go func() {
		defer content.Close()
		created <- c.Create(c.Ctx, name, content, 0o644)
	}()
	hash, _ := copyWith(writer, Content(size), faults) // It fails only if Create has.
	writer.Close()
	return hash, <-created
}

// Write is [Client.TryWrite] for a write that must succeed.
func (c *Client) Write(name string, size int64, faults ...Fault) string {
	c.t.Helper()
	hash, err := c.TryWrite(name, size, faults...)
	require.NoError(c.t, err)
	return hash
}

// TryHash reads a file and returns its hash.
func (c *Client) TryHash(name string, faults ...Fault) (string, error) {
	r, err := c.Open(c.Ctx, name, 0, -1)
	if err != nil {
		return "", err
	}
	defer r.Close()
	return copyWith(io.Discard, r, faults)
}

// Hash is [Client.TryHash] for a read that must succeed.
func (c *Client) Hash(name string, faults ...Fault) string {
	c.t.Helper()
	hash, err := c.TryHash(name, faults...)
	require.NoError(c.t, err)
	return hash
}

// RoundTrip writes a file and checks that it reads back the same.
func (c *Client) RoundTrip(name string, size int64) {
	c.t.Helper()
	written := c.Write(name, size)
	assert.Equal(c.t, written, c.Hash(name), name)
}

// Sizes lie around a chunk, a packet of Java's and one of ours, and a block of 1 MB.
var Sizes = []int64{0, 1, 511, 512, 513, 65535, 65536, 65537, MB/2 - 1, MB / 2, MB/2 + 1, MB - 1, MB, MB + 1, 2 * MB, 12*MB + 345}

// Exchange checks that Java reads what c writes in dir, and that c reads what Java writes, for each of [Sizes].
func (c *Client) Exchange(t *testing.T, java hadoop.Program, dir string) {
	t.Helper()
	var ours, commands []string
	for _, size := range Sizes {
		ours = append(ours, c.Write(fmt.Sprint(dir, "/go-", size), size))
		commands = append(commands, fmt.Sprint("hash ", dir, "/go-", size), fmt.Sprint("write ", dir, "/java-", size, " ", size))
	}
	lines := JavaAs(t, java, commands...)
	for i, size := range Sizes {
		assert.Equal(t, ours[i], lines[2*i], "Java reads %d bytes of ours", size)
		assert.Equal(t, lines[2*i+1], c.Hash(fmt.Sprint(dir, "/java-", size)), "we read %d bytes of Java's", size)
	}
}

// CheckRanges reads many ranges of a file of [Content], which start and end around chunks and blocks.
func (c *Client) CheckRanges(t *testing.T, name string) {
	t.Helper()
	const size = 3*MB + 100
	c.Write(name, size)
	whole, err := io.ReadAll(Content(size))
	require.NoError(t, err)
	for _, offset := range []int64{0, 1, 15, 17, 511, 512, 70_000, MB - 1, MB, 2*MB + 513, size - 1, size, size + 1} {
		for _, length := range []int64{0, 1, 512, MB + 1, -1} {
			want := whole[min(offset, size):]
			if length >= 0 {
				want = want[:min(length, int64(len(want)))]
			}
			r, err := c.Open(c.Ctx, name, offset, length)
			require.NoError(t, err)
			got, err := io.ReadAll(r)
			require.NoError(t, errors.Join(err, r.Close()))
			assert.True(t, string(want) == string(got), "%d bytes at %d: got %d", length, offset, len(got))
		}
	}
}
