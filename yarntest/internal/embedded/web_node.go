package embedded

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/executor"
)

func (c *Cluster) newNodeWeb(e *endpoint) server {
	route := func(serve func(http.ResponseWriter, *http.Request, *launch) error) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			id, err := yarn.ParseContainerID(r.PathValue("container"))
			if err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
			c.mu.Lock()
			l := c.launchOn(e.node, id)
			c.mu.Unlock()
			if l == nil || serve(w, r, l) != nil {
				http.NotFound(w, r)
			}
		}
	}
	return newWebServer(map[string]http.HandlerFunc{
		"GET /ws/v1/node/info": func(w http.ResponseWriter, _ *http.Request) {
			writeJSON(w, object{"nodeInfo": object{"id": e.node.id, "nodeHealthy": true}})
		},
		"GET /ws/v1/node/containers/{container}":             route(c.serveContainer),
		"GET /ws/v1/node/containers/{container}/logs":        route(serveLogList),
		"GET /ws/v1/node/containers/{container}/logs/{file}": route(serveLogFile),
		"GET /ws/v1/node/containerlogs/{container}/{file}":   route(serveLogFile),
	})
}

func (c *Cluster) serveContainer(w http.ResponseWriter, _ *http.Request, l *launch) error {
	c.mu.Lock()
	known, state := l.node.launches[l.ID] != nil, "RUNNING"
	if l.ended {
		state = "DONE"
	}
	c.mu.Unlock()
	if !known {
		return fs.ErrNotExist
	}
	writeJSON(w, object{"container": object{"id": l.ID, "nodeId": l.node.id, "user": l.User, "state": state}})
	return nil
}

func serveLogList(w http.ResponseWriter, _ *http.Request, l *launch) error {
	type entry struct {
		Name string `json:"fileName"`
		Size int64  `json:"fileSize,string"`
	}
	files, err := fs.ReadDir(l.logs, ".")
	if err != nil {
		return err
	}
	entries := []entry{}
	for _, file := range files {
		if info, err := file.Info(); err == nil && info.Mode().IsRegular() {
			entries = append(entries, entry{file.Name(), info.Size()})
		}
	}
	writeJSON(w, object{"containerLogsInfo": object{
		"logAggregationType": "LOCAL", "containerId": l.ID, "nodeId": l.node.id, "containerLogInfo": entries,
	}})
	return nil
}

// serveLogFile sends a file between a NodeManager's header and trailer. A
// positive size selects its first bytes, and a negative one its last.
func serveLogFile(w http.ResponseWriter, r *http.Request, l *launch) error {
	name := r.PathValue("file")
	file, info, err := executor.OpenLog(l.logs, name)
	if err != nil {
		return err
	}
	defer file.Close()
	start, end := int64(0), info.Size()
	if size, err := strconv.ParseInt(r.FormValue("size"), 10, 64); err == nil && size < 0 {
		start = max(0, end+size)
	} else if err == nil {
		end = min(end, size)
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	title, trailer := fmt.Sprintf("Container: %s on %s", l.ID, l.node.id), "End of LogType:"+name
	fmt.Fprintf(w, "%s\nLogAggregationType: LOCAL\n%s\nLogType:%s\nLogLastModifiedTime:%s\nLogLength:%d\nLogContents:\n",
		title, strings.Repeat("=", len(title)), name, info.ModTime().Format(time.RubyDate), info.Size())
	_, _ = io.Copy(w, io.NewSectionReader(file, start, end-start))
	fmt.Fprintf(w, "%s.\n%s\n\n", trailer, strings.Repeat("*", len(trailer)+50))
	return nil
}
