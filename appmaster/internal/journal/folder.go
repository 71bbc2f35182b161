package journal

import (
	"context"

	"github.com/yarnkit/yarnkit/hadoopfs"
)

// A Folder is the place of one journal.
type Folder struct {
	FS  hadoopfs.FS
	Dir string
	// Retry calls op, and calls it again for as long as the file system is away. What names the
	// work in messages, as in "recording results".
	Retry func(ctx context.Context, what string, op func(context.Context) error) error
	// Warn is told of each segment that is left out, in reading or in writing.
	Warn func(error)
}
