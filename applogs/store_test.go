package applogs

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/applogs/internal/ifile/ifiletest"
	"github.com/yarnkit/yarnkit/applogs/internal/tfile/tfiletest"
	"github.com/yarnkit/yarnkit/internal/format/containerlist"
	"github.com/yarnkit/yarnkit/yarn"
)

const iFileClass = "org.apache.hadoop.yarn.logaggregation.filecontroller.ifile.LogAggregationIndexedFileController"

func (s *stage) listFormat(name, class string) {
	s.settings["yarn.log-aggregation.file-formats"] = name + ", TFile"
	s.settings["yarn.log-aggregation.file-controller."+name+".class"] = class
}

// uploads returns an IFile in which each upload holds a copy of the first worker's stdout.
func uploads(copies ...string) []byte {
	var all [][]ifiletest.Log
	for _, content := range copies {
		all = append(all, []ifiletest.Log{{Container: worker(1), Name: "stdout", Content: content}})
	}
	return ifiletest.Build(app, "gz", all...)
}

// rollingFile was begun before the tests' clock starts, in 2000.
const rollingFile = "node0_45454_900000000000"

// joined returns all that a call delivers, in one text.
func (s *stage) joined(q Query, follow bool) (text string, reasons []Reason) {
	call := s.reader().Read
	if follow {
		call = s.reader().Follow
	}
	result, err := call(s.t.Context(), app, q, func(c Chunk) error { text += string(c.Data); return nil })
	require.NoError(s.t, err)
	for _, gap := range result.Gaps {
		reasons = append(reasons, gap.Reason)
	}
	return text, reasons
}

func TestWhatTheStoreHolds(t *testing.T) {
	abandon := func(s *stage) {
		whole := uploads("one", "one more")
		s.storeAs("indexed", rollingFile, whole[:len(whole)-1])
		s.storeAs("indexed", "node0_45454-checksum", ifiletest.Progress(rollingFile, len(uploads("one"))))
	}
	for name, test := range map[string]struct {
		arrange func(*stage)
		want    string
		reasons []Reason
	}{
		"nodes with different formats": {func(s *stage) { s.storeAs("indexed", "node0_45454", uploads("one")) }, "onetwo", nil},
		"rolling":                      {func(s *stage) { s.storeAs("indexed", rollingFile, uploads("", "o", "o", "one")) }, "onetwo", nil},
		"rolling on to a second file": {func(s *stage) {
			s.storeAs("indexed", rollingFile, uploads("o"))
			s.storeAs("indexed", "node0_45454_900000009000", uploads("on", "one"))
		}, "onetwo", nil},
		"an abandoned upload":       {func(s *stage) { abandon(s); s.report.LogStatus = yarn.LogsTimedOut }, "onetwo", []Reason{ReasonNotAggregated}},
		"the same, forgotten":       {func(s *stage) { abandon(s); s.report = yarn.ApplicationReport{} }, "onetwo", []Reason{ReasonNotAggregated, ReasonUnlisted}},
		"cut short after a success": {abandon, "onetwo", []Reason{ReasonCorrupt}},
		"a last upload that never came": {func(s *stage) {
			s.storeAs("indexed", rollingFile, uploads("o"))
			s.report.LogStatus = yarn.LogsTimedOut
		}, "otwo", []Reason{ReasonNotAggregated}},
		"an upload after the end, by a node that could roll": {func(s *stage) {
			s.storeAs("indexed", "node0_45454_1700000000000", uploads("one"))
			s.report.LogStatus = yarn.LogsTimedOut
		}, "onetwo", nil},
		"a class of the cluster's own": {func(s *stage) {
			s.listFormat("Indexed", "com.example.Controller")
			s.storeAs("indexed", "node0_45454", uploads("one"))
		}, "two", []Reason{ReasonUnsupported, ReasonMissing}},
		"a Hadoop archive": {func(s *stage) { s.storeAs("indexed", app.String()+".har", nil) }, "two", []Reason{ReasonUnsupported, ReasonMissing}},
		"an unused format that cannot be listed": {func(s *stage) {
			s.aggregate()
			s.settings["yarn.log-aggregation.Indexed.remote-app-log-dir"] = "gs://bucket/logs"
		}, "onetwo", nil},
		"as many uploads as a node keeps": {func(s *stage) {
			s.aggregate()
			s.store(rollingFile, tfiletest.Build("gz"))
			s.settings["yarn.nodemanager.log-aggregation.num-log-files-per-app"] = "1"
		}, "onetwo", []Reason{ReasonMissing}},
	} {
		t.Run(name, func(t *testing.T) {
			onStage(t, yarn.LogsNotStarted, func(t *testing.T, s *stage) {
				s.finishedJob()
				s.aggregate()
				s.store("node0_45454", tfiletest.Build("gz"))
				s.listFormat("Indexed", iFileClass)
				test.arrange(s)
				got, reasons := s.joined(stdout, false)
				require.Equal(t, test.want, got)
				require.Equal(t, test.reasons, reasons)
			})
		})
	}
}

func TestVersionsThatWereReplacedGetNamesOfTheirOwn(t *testing.T) {
	onStage(t, yarn.LogsSucceeded, func(t *testing.T, s *stage) {
		s.end()
		s.listFormat("Indexed", iFileClass)
		s.storeAs("indexed", rollingFile, uploads("first", "first, grown", "second, and longer", "third", "third"))
		for tail, want := range map[int64]map[string]string{
			0: {"stdout~1": "first, grown", "stdout~2": "second, and longer", "stdout": "third"},
			2: {"stdout~1": "wn", "stdout~2": "er", "stdout": "rd"},
		} {
			got := map[string]string{}
			query := Query{Containers: []yarn.ContainerID{worker(1)}, Files: []string{"stdout"}, Tail: tail}
			result, err := s.reader().Read(t.Context(), app, query, func(c Chunk) error { got[c.File] += string(c.Data); return nil })
			require.NoError(t, err)
			require.Empty(t, result.Gaps)
			require.Equal(t, want, got)
		}
	})
}

func TestLogsThatRollWhileTheApplicationRuns(t *testing.T) {
	onStage(t, yarn.LogsRunning, func(t *testing.T, s *stage) {
		upload := func(n int, piece string) {
			logs := tfiletest.Container{ID: worker(1).String(), Logs: []tfiletest.Log{{Name: "stdout", Content: piece}}}
			s.store(fmt.Sprint("node0_45454_170000000000", n), tfiletest.Build("gz", logs))
		}
		s.start(worker(1), "three")
		upload(1, "one")
		upload(2, "two")
		s.rolled = map[yarn.ContainerID][]int{worker(1): {3, 3}}
		got, reasons := s.joined(stdout, false)
		require.Equal(t, "onetwo", got)
		require.Equal(t, []Reason{ReasonRunning}, reasons)

		s.exit(worker(1))
		got, reasons = s.joined(Query{Containers: []yarn.ContainerID{worker(1)}, Tail: 4}, false)
		require.Equal(t, "etwo", got)
		require.Equal(t, []Reason{ReasonRunning}, reasons, "the last piece is still on the node")

		s.at(time.Second, func() {
			s.end()
			upload(3, "three")
			s.report.LogStatus = yarn.LogsSucceeded
		})
		got, reasons = s.joined(stdout, true)
		require.Equal(t, "onetwothree", got)
		require.Empty(t, reasons)
	})
}

// serveHistory answers as a Timeline Server does. It has each log in two pieces.
func (s *stage) serveHistory(w http.ResponseWriter, r *http.Request) {
	switch parts := strings.Split(r.URL.Path, "/"); {
	case parts[0] == "apps" && len(parts) == 2:
		fmt.Fprint(w, `{"user":"alice","appState":"FINISHED","finishedTime":1}`)
	case parts[0] == "apps" && len(parts) == 3:
		fmt.Fprintf(w, `{"appAttempt":[{"appAttemptId":"%s","amContainerId":"%s"}]}`, attempt, master)
	case parts[0] == "apps":
		fmt.Fprint(w, `{"container":[]}`)
	default:
		id, _ := yarn.ParseContainerID(parts[1])
		if s.logs[id] == nil {
			http.Error(w, `{"RemoteException":{"javaClassName":"javax.ws.rs.WebApplicationException"}}`, http.StatusInternalServerError)
			return
		}
		listing := "[{}"
		for name, content := range s.logs[id] {
			half := len(content) / 2
			listing += listUploads(name, half, len(content)-half)
			for _, piece := range []string{content[:half], content[half:]} {
				if len(parts) == 4 && parts[3] == name {
					fmt.Fprintf(w, "LogLength:%d\nLogContents:\n%s\nEnd of LogType:%s\n***\n\n", len(piece), piece, name)
				}
			}
		}
		if len(parts) == 3 {
			fmt.Fprint(w, listing+"]")
		}
	}
}

func TestHistoryServerStandsInForTheStore(t *testing.T) {
	refuse := func(status int) func(*stage) {
		return func(s *stage) { s.history = func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) } }
	}
	for name, test := range map[string]struct {
		arrange func(*stage)
		want    string
		reasons []Reason
	}{
		"all is there": {func(*stage) {}, "onetwo", nil},
		"forgotten":    {func(s *stage) { s.report = yarn.ApplicationReport{} }, "onetwo", nil},
		"named by its own setting": {func(s *stage) {
			s.settings["yarn.timeline-service.enabled"], s.settings[keyLogServer] = "false", " history:1/ws/v1/applicationhistory/ "
		}, "onetwo", nil},
		"the nodes use another folder": {func(s *stage) { s.settings["yarn.nodemanager.remote-app-log-dir"] = filepath.ToSlash(s.root) }, "onetwo", nil},
		"one container is lacking":     {func(s *stage) { delete(s.logs, worker(1)) }, "two", []Reason{ReasonUnsupported, ReasonMissing}},
		"nobody names the workers":     {func(s *stage) { delete(s.logs[master], containerlist.FileName) }, "", []Reason{ReasonUnsupported, ReasonUnlisted}},
		"it refuses":                   {refuse(http.StatusForbidden), "", []Reason{ReasonUnsupported, ReasonDenied, ReasonMissing}},
		"it is starting":               {refuse(http.StatusServiceUnavailable), "", []Reason{ReasonUnsupported, ReasonUnreachable, ReasonMissing}},
		"it has several copies from an IFile": {func(s *stage) {
			s.history = func(w http.ResponseWriter, r *http.Request) {
				switch strings.TrimPrefix(r.URL.Path, "containers/"+worker(1).String()) {
				case "/logs":
					fmt.Fprint(w, "[{}"+strings.ReplaceAll(listUploads("stdout", 1, 3), `{"logA`, `{"nodeId":"node0:45454","logA`)+"]")
				case "/logs/stdout":
					fmt.Fprint(w, "LogLength:1\nLogContents:\no\nLogLength:3\nLogContents:\none")
				default:
					s.serveHistory(w, r)
				}
			}
		}, "onetwo", []Reason{ReasonUnsupported, ReasonMissing}},
		"its reply breaks off": {func(s *stage) {
			s.history = func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "containers/"+worker(1).String()+"/logs/stdout" {
					fmt.Fprint(w, "LogLength:1\nLogContents:\no")
				} else {
					s.serveHistory(w, r)
				}
			}
		}, "otwo", []Reason{ReasonUnsupported, ReasonUnreachable}},
	} {
		t.Run(name, func(t *testing.T) {
			onStage(t, yarn.LogsSucceeded, func(t *testing.T, s *stage) {
				s.finishedJob()
				s.history = s.serveHistory
				s.settings = map[string]string{
					"yarn.nodemanager.remote-app-log-dir": "gs://bucket/logs",
					"yarn.timeline-service.enabled":       "true",
					"yarn.timeline-service.hostname":      "history",
				}
				test.arrange(s)
				got, reasons := s.joined(stdout, false)
				require.Equal(t, test.want, got)
				require.Equal(t, test.reasons, reasons)
			})
		})
	}
}
