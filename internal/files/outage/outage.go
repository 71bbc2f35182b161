// Package outage tells a file system that is away from one that has said no.
package outage

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"github.com/yarnkit/yarnkit/yarn"
)

// IsRefusal reports whether err is an answer that waiting will not change. Any other error counts
// as an outage, since a file system that is going down or coming up fails in many ways.
func IsRefusal(err error) bool {
	if remote, ok := errors.AsType[*yarn.RemoteError](err); ok {
		if name := remote.Exception(); strings.HasSuffix(name, "QuotaExceededException") || name == "ParentNotDirectoryException" {
			return true
		}
	}
	return slices.ContainsFunc([]error{
		fs.ErrPermission, fs.ErrInvalid, errors.ErrUnsupported, syscall.ENOTDIR, syscall.ENOSPC, syscall.EDQUOT, syscall.EROFS,
	}, func(kind error) bool { return errors.Is(err, kind) })
}
