package applogs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/yarnkit/yarnkit/applogs/internal/tfile"
	"github.com/yarnkit/yarnkit/internal/web/nm"
	"github.com/yarnkit/yarnkit/yarn"
)

// Check tries, without an application, what reading logs needs: the web services of
// the ResourceManager and of one node, and the caller's folder of aggregated logs. It
// returns that folder's URL, or nothing if the configuration has aggregation off.
func (r *Reader) Check(ctx context.Context) (aggregated string, err error) {
	if err := r.rmWeb.Ping(ctx); err != nil {
		return "", err
	}
	nodes, err := r.rm.Nodes(ctx, yarn.NodeRunning)
	if err != nil {
		return "", err
	}
	if len(nodes) > 0 {
		if err := nm.Ping(ctx, r.web, r.conf, nodes[0].WebAddress); err != nil {
			return "", fmt.Errorf("the NodeManager's web service: %w", err)
		}
	}

	formats := r.conf.Strings(keyFormats)
	if !r.conf.Bool(keyAggregation, false) || len(formats) == 0 {
		return "", nil
	}
	// Nodes write the first format.
	class := r.conf.Get("yarn.log-aggregation.file-controller." + formats[0] + ".class")
	if strings.Contains(class, ".ifile.") || strings.EqualFold(formats[0], "IFile") {
		return "", tfile.ErrIFile
	}
	archive, root, err := r.openRoot(formats[0])
	if err != nil {
		return "", err
	}
	defer archive.close()
	folder := path.Join(root, r.web.Credentials().User())
	// The folder appears with the user's first application.
	if _, err := archive.fs.ReadDir(ctx, folder); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return archive.fs.URL(folder), nil
}
