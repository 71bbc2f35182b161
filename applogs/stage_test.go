package applogs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/applogs/internal/tfile/tfiletest"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/format/containerlist"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

var (
	app     = yarn.ApplicationID{Cluster: 1700000000000, Seq: 10042}
	attempt = yarn.AttemptID{App: app, Seq: 1}
	master  = yarn.ContainerID{Attempt: attempt, Seq: 1}
)

func worker(n int) yarn.ContainerID { return yarn.ContainerID{Attempt: attempt, Seq: int64(n + 1)} }

func hostOf(id yarn.ContainerID) string { return fmt.Sprint("node", id.Seq%2) }

// stage plays a ResourceManager and two nodes for one application, over pipes. Unlike
// the embedded cluster it aggregates logs, and lets a test act between two requests.
type stage struct {
	t    *testing.T
	root string // of the aggregated logs

	mu       sync.Mutex
	report   yarn.ApplicationReport
	logs     map[yarn.ContainerID]map[string]string
	running  map[yarn.ContainerID]bool
	deleted  func(id yarn.ContainerID, name string) bool
	down     string // a host that refuses connections
	unlisted bool
	// onRequest runs, with the lock held, before a node answers. It may return the
	// number of bytes after which the reply breaks off.
	onRequest func(r *http.Request) (cutAfter int)
	sent      int
	// settings are added to the reader's configuration.
	settings map[string]string
	// history answers for the host "history".
	history http.HandlerFunc
	// rolled has the sizes of the pieces that a container's node says it has uploaded of stdout.
	rolled map[yarn.ContainerID][]int
}

// newStage starts a running application. It must be called inside a synctest bubble.
func newStage(t *testing.T, aggregation yarn.LogStatus) *stage {
	return &stage{
		t: t, root: t.TempDir(),
		report:    yarn.ApplicationReport{ID: app, User: "alice", State: yarn.AppRunning, Attempt: attempt, LogStatus: aggregation},
		logs:      map[yarn.ContainerID]map[string]string{master: {"stdout": "", containerlist.FileName: containerlist.FileName + " 1\n"}},
		running:   map[yarn.ContainerID]bool{master: true},
		deleted:   func(yarn.ContainerID, string) bool { return false },
		onRequest: func(*http.Request) int { return 0 },
		settings:  map[string]string{},
	}
}

// at runs action later, with the lock held.
func (s *stage) at(delay time.Duration, action func()) {
	timer := time.AfterFunc(delay, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		action()
	})
	s.t.Cleanup(func() { timer.Stop() })
}

// The actions below need the lock, or that nothing else runs yet.

func (s *stage) note(format string, args ...any) {
	if !s.unlisted {
		s.logs[master][containerlist.FileName] += fmt.Sprintf(format, args...) + "\n"
	}
}

func (s *stage) start(id yarn.ContainerID, text string) {
	s.note("granted %s %s:45454 %[2]s:8042", id, hostOf(id))
	s.logs[id], s.running[id] = map[string]string{"stderr": "", "stdout": text}, true
}

func (s *stage) write(id yarn.ContainerID, text string) { s.logs[id]["stdout"] += text }

func (s *stage) exit(id yarn.ContainerID) {
	s.note("completed %s 0", id)
	delete(s.running, id)
}

func (s *stage) end() {
	s.report.State, s.report.Finished = yarn.AppFinished, time.Now()
	clear(s.running)
}

func (s *stage) deleteLogs() { s.deleted = func(yarn.ContainerID, string) bool { return true } }

func (s *stage) aggregate() {
	s.deleteLogs()
	for host, codec := range map[string]string{"node0": "none", "node1": "gz"} {
		var containers []tfiletest.Container
		for _, id := range slices.SortedFunc(maps.Keys(s.logs), yarn.ContainerID.Compare) {
			c := tfiletest.Container{ID: id.String()}
			for _, name := range slices.Sorted(maps.Keys(s.logs[id])) {
				c.Logs = append(c.Logs, tfiletest.Log{Name: name, Content: s.logs[id][name]})
			}
			if hostOf(id) == host {
				containers = append(containers, c)
			}
		}
		s.store(host+"_45454", tfiletest.Build(codec, containers...))
	}
	s.report.LogStatus = yarn.LogsSucceeded
}

func (s *stage) store(name string, content []byte) { s.storeAs("tfile", name, content) }

func (s *stage) storeAs(format, name string, content []byte) {
	dir := filepath.Join(s.root, "alice", "bucket-logs-"+format, "0042", app.String())
	if err := errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, name), content, 0o644)); err != nil {
		s.t.Error(err)
	}
}

func (s *stage) Application(context.Context, yarn.ApplicationID) (yarn.ApplicationReport, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.report.State == 0 {
		return s.report, yarn.ErrApplicationNotFound
	}
	return s.report, nil
}

func (s *stage) Attempts(context.Context, yarn.ApplicationID) ([]yarn.AttemptReport, error) {
	return []yarn.AttemptReport{{ID: attempt, Master: master}}, nil
}

func (s *stage) Containers(context.Context, yarn.AttemptID) (reports []yarn.ContainerReport, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id := range s.running {
		reports = append(reports, yarn.ContainerReport{ID: id, Node: yarn.NodeID{Host: hostOf(id), Port: 45454}, WebAddress: hostOf(id) + ":8042"})
	}
	return reports, nil
}

func (s *stage) Nodes(context.Context, ...yarn.NodeState) ([]yarn.NodeReport, error) { return nil, nil }

// answer returns the status and body of a web request.
func (s *stage) answer(r *http.Request) (int, string) {
	if r.PathValue("app") != "" {
		return 200, fmt.Sprintf(`{"appAttempts":{"appAttempt":[{"containerId":"%s","nodeId":"node1:45454","nodeHttpAddress":"node1:8042"}]}}`, master)
	}
	id, _ := yarn.ParseContainerID(r.PathValue("id"))
	files := maps.Clone(s.logs[id])
	maps.DeleteFunc(files, func(name, _ string) bool { return s.deleted(id, name) })
	name := r.PathValue("file")
	content, found := files[name]
	switch listing := filepath.Base(r.URL.Path) == "logs"; {
	case listing && len(files) == 0:
		return 503, ""
	case listing:
		var infos []map[string]string
		for name, content := range files {
			infos = append(infos, map[string]string{"fileName": name, "fileSize": strconv.Itoa(len(content))})
		}
		text, _ := json.Marshal(infos)
		return 200, fmt.Sprintf(`{"containerLogsInfo":[{"logAggregationType":"LOCAL","containerLogInfo":%s}%s]}`, text, listUploads("stdout", s.rolled[id]...))
	case name == "" && s.running[id]:
		return 200, `{"container":{"state":"KILLING"}}`
	case !found:
		return 404, ""
	}
	size, _ := strconv.Atoi(cmp.Or(r.FormValue("size"), strconv.Itoa(-len(content))))
	return 200, fmt.Sprintf("LogType:%s\nLogLength:%d\nLogContents:\n%sEnd of LogType:%[1]s.\n", name, len(content), content[max(0, len(content)+size):])
}

// listUploads returns the entries of a listing for the pieces of a log, each after a comma.
func listUploads(name string, sizes ...int) (entries string) {
	for _, size := range sizes {
		entries += fmt.Sprintf(`,{"logAggregationType":"AGGREGATED","containerLogInfo":{"fileName":%q,"fileSize":"%d"}}`, name, size)
	}
	return entries
}

func (s *stage) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	cutAfter := s.onRequest(r)
	status, body := s.answer(r)
	if cutAfter > 0 && cutAfter < len(body) {
		body = body[:cutAfter]
	}
	s.sent += len(body)
	down := r.Host == s.down+":8042"
	s.mu.Unlock()
	if down {
		panic(http.ErrAbortHandler)
	}
	w.WriteHeader(status)
	fmt.Fprint(w, body)
}

// reader returns a Reader for the stage.
func (s *stage) reader() *Reader {
	mux := http.NewServeMux()
	for _, pattern := range []string{"cluster/apps/{app}/appattempts", "node/containers/{id}", "node/containers/{id}/logs", "node/containers/{id}/logs/{file}"} {
		mux.HandleFunc("/ws/v1/"+pattern, s.serve)
	}
	if s.history != nil {
		mux.Handle("history/ws/v1/applicationhistory/", http.StripPrefix("/ws/v1/applicationhistory/", s.history))
	}
	listener := make(pipeListener)
	server := &http.Server{Handler: mux}
	go func() { _ = server.Serve(listener) }()

	conf := yarnconf.New(map[string]string{
		"yarn.resourcemanager.hostname":       "rm",
		"yarn.log-aggregation-enable":         "true",
		"yarn.nodemanager.remote-app-log-dir": filepath.ToSlash(s.root),
	})
	for key, value := range s.settings {
		conf = conf.With(key, value)
	}
	reader, err := newReader(conf, s, caller.Options{Credentials: auth.New("alice"), Dial: listener.dial}, Options{})
	require.NoError(s.t, err)
	s.t.Cleanup(func() { require.NoError(s.t, errors.Join(reader.Close(), server.Close())) })
	return reader
}

type pipeListener chan net.Conn

func (l pipeListener) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	l <- far
	return near, nil
}

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, open := <-l; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l pipeListener) Close() error   { close(l); return nil }
func (l pipeListener) Addr() net.Addr { return &net.TCPAddr{} }
