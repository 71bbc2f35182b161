package hdfs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/pb"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/store"
	"github.com/yarnkit/yarnkit/internal/rpc/failover"
)

// cleanName returns name as the NameNode wants it.
func cleanName(name string) (string, error) {
	switch {
	case !path.IsAbs(name):
		return "", &refusal{"the path is not absolute", []error{fs.ErrInvalid}}
	case !utf8.ValidString(name): // Java would turn it into another name.
		return "", &refusal{"the path is not UTF-8", []error{fs.ErrInvalid}}
	}
	return path.Clean(name), nil
}

func (c *client) status(ctx context.Context, name string) (*pb.HdfsFileStatus, error) {
	reply, err := c.nameNode.GetFileInfo(ctx, &pb.GetFileInfoRequest{Src: &name})
	if err == nil && reply.GetFs() == nil {
		err = fs.ErrNotExist
	}
	return reply.GetFs(), err
}

func describe(name string, status *pb.HdfsFileStatus) store.Info {
	mode := fs.FileMode(status.GetPermission().GetPerm()).Perm()
	if status.GetFileType() == pb.HdfsFileStatus_IS_DIR {
		mode |= fs.ModeDir
	}
	return store.Info{
		Name:    name,
		Size:    int64(status.GetLength()),
		ModTime: time.UnixMilli(int64(status.GetModificationTime())),
		Mode:    mode,
		Owner:   status.GetOwner(),
	}
}

func (c *client) stat(ctx context.Context, name string) (store.Info, error) {
	status, err := c.status(ctx, name)
	if err != nil {
		return store.Info{}, err
	}
	return describe(path.Base(name), status), nil
}

func (c *client) list(ctx context.Context, name string) ([]store.Info, error) {
	infos := []store.Info{}
	for after := []byte{}; ; {
		reply, err := c.nameNode.GetListing(ctx, &pb.GetListingRequest{Src: &name, StartAfter: after, NeedLocation: new(false)})
		if err != nil {
			return nil, err
		}
		if reply.GetDirList() == nil {
			return nil, fs.ErrNotExist
		}
		page := reply.GetDirList().GetPartialListing()
		for _, status := range page {
			if base := string(status.GetPath()); base == "" { // A file lists as itself, without a name.
				return nil, syscall.ENOTDIR
			} else if !store.IsTemporary(base) {
				infos = append(infos, describe(base, status))
			}
		}
		if reply.GetDirList().GetRemainingEntries() == 0 {
			break
		}
		if len(page) == 0 || bytes.Equal(after, page[len(page)-1].GetPath()) {
			return nil, fmt.Errorf("the NameNode's listing does not get past %q", after)
		}
		after = page[len(page)-1].GetPath()
	}
	// HDFS compares signed bytes, which puts ASCII last. A Router may repeat a mount point on each page.
	slices.SortStableFunc(infos, func(a, b store.Info) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(infos, func(a, b store.Info) bool { return a.Name == b.Name }), nil
}

func permission(perm fs.FileMode) *pb.FsPermission {
	return &pb.FsPermission{Perm: new(uint32(perm.Perm()))}
}

func (c *client) mkdirAll(ctx context.Context, name string, perm fs.FileMode) error {
	reply, err := c.nameNode.Mkdirs(ctx, &pb.MkdirsRequest{Src: &name, Masked: permission(perm), CreateParent: new(true)})
	if err == nil && !reply.GetResult() {
		return errors.New("the NameNode did not make the folder, and gave no reason")
	}
	return err
}

func (c *client) removeAll(ctx context.Context, name string) error {
	if name == "/" { // The NameNode would answer as it does for a name that is not there.
		return &refusal{"the root cannot be removed", []error{fs.ErrInvalid}}
	}
	_, err := c.nameNode.Delete(ctx, &pb.DeleteRequest{Src: &name, Recursive: new(true)})
	return err
}

// rename moves a file or folder. Its id, if it is not 0, is what to must have afterwards.
func (c *client) rename(ctx context.Context, from, to string, id uint64) error {
	var resent bool
	_, err := c.nameNode.Rename2(ctx, &pb.Rename2Request{Src: &from, Dst: &to, OverwriteDest: new(true)}, failover.Resent(&resent))
	if !resent || !hasClass(err, "FileNotFoundException") {
		return err
	}
	// Behind a Router the NameNode may not know a repeat, and then misses the source that the first copy moved.
	target, statErr := c.status(ctx, to)
	switch {
	case statErr == nil && (id == 0 || id == target.GetFileId()):
		return nil
	case statErr != nil && !errors.Is(statErr, fs.ErrNotExist):
		return statErr
	}
	return err
}

// locate returns the blocks that overlap a range of a file.
func (c *client) locate(ctx context.Context, name string, offset, length int64) (*pb.LocatedBlocks, error) {
	// The NameNode adds the two, and takes an overflow for a negative length.
	length = min(length, math.MaxInt64-offset)
	reply, err := c.nameNode.GetBlockLocations(ctx, &pb.GetBlockLocationsRequest{Src: &name, Offset: new(uint64(offset)), Length: new(uint64(length))})
	if err == nil && reply.GetLocations() == nil {
		err = fs.ErrNotExist
	}
	return reply.GetLocations(), err
}

func (c *client) blocks(ctx context.Context, name string) ([]store.Block, error) {
	located, err := c.locate(ctx, name, 0, math.MaxInt64)
	var blocks []store.Block
	for _, block := range located.GetBlocks() {
		// A block that is still being written lies beyond the length that Stat gives.
		if block.GetOffset() >= located.GetFileLength() {
			break
		}
		var hosts []string
		for _, node := range block.GetLocs() {
			if host := node.GetId().GetHostName(); !slices.Contains(hosts, host) {
				hosts = append(hosts, host)
			}
		}
		blocks = append(blocks, store.Block{Offset: int64(block.GetOffset()), Length: int64(block.GetB().GetNumBytes()), Hosts: hosts})
	}
	return blocks, err
}
