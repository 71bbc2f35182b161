package applogs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/yarnkit/yarnkit/internal/web/nm"
	"github.com/yarnkit/yarnkit/yarn"
)

// Check tries, without an application, what reading logs needs: the web services of
// the ResourceManager and of one node, and the caller's folder of aggregated logs. It
// returns that folder's URL, or nothing if the configuration has aggregation off. If
// the folder cannot be read but a history server answers, it returns that server's URL.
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

	if !r.conf.Bool(keyAggregation, false) || len(r.formats) == 0 {
		return "", nil
	}
	folder, storeErr := r.checkStore(ctx, r.formats[0])
	if storeErr == nil {
		return folder, nil
	}
	server, err := r.logServer()
	if server != nil {
		err = server.Ping(ctx)
	}
	switch {
	case err != nil:
		return "", fmt.Errorf("%w; nor can the history server stand in: %w", storeErr, err)
	case server == nil:
		return "", storeErr
	}
	return server.URL.String(), nil
}

func (r *Reader) checkStore(ctx context.Context, f format) (folderURL string, err error) {
	if unknown, is := f.reader.(unknownFormat); is {
		return "", unknown.err()
	}
	archive, root, err := r.openRoot(f.configuredName)
	if err != nil {
		return "", err
	}
	defer archive.close()
	folder := path.Join(root, r.web.Credentials().User())
	// The folder appears with the user's first application.
	if _, err := r.list(ctx, archive.fs, folder); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return archive.fs.URL(folder), nil
}
