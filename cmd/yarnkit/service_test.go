package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/service"
	"github.com/yarnkit/yarnkit/yarntest"
)

// newServiceShell has a cluster whose containers are real processes.
func newServiceShell(t *testing.T) shell {
	return shell{T: t, cluster: yarntest.Start(t, yarntest.Options{})}
}

// yarnfile saves the service "shop", with one instance of "web". Each of fields is a further line of that component.
func yarnfile(t *testing.T, version, command string, fields ...string) string {
	name := filepath.Join(t.TempDir(), "shop.yaml")
	content := fmt.Sprintf(`name: shop
version: %q
components:
- name: web
  number_of_containers: 1
  launch_command: %q
  update: {min_ready: 200ms}
  %s`, version, command, strings.Join(fields, "\n  "))
	require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	return name
}

const greets = "echo hello from $COMPONENT_ID; exec sleep 600"

// start runs a command line until interrupt is called, which returns its exit code. Lines has all that it prints.
func (s shell) start(args ...string) (lines *bufio.Scanner, interrupt func() (code int, rest string)) {
	ctx, cancel := context.WithCancel(s.Context())
	printed, out := io.Pipe()
	code := make(chan int, 1)
	go func() {
		defer out.Close()
		code <- run(ctx, append([]string{"--conf", s.cluster.ConfigDir(), "--timeout", "1m"}, args...), out, out)
	}()
	lines = bufio.NewScanner(printed)
	return lines, func() (_ int, rest string) {
		cancel()
		for lines.Scan() {
			rest += lines.Text() + "\n"
		}
		return <-code, rest
	}
}

func awaitLine(t *testing.T, lines *bufio.Scanner, part string) {
	t.Helper()
	for lines.Scan() {
		if strings.Contains(lines.Text(), part) {
			return
		}
	}
	t.Fatalf("the command ended without printing %q", part)
}

func TestLifeOfAService(t *testing.T) {
	s := newServiceShell(t)
	require.Equal(t, "[]\n", s.out("service", "list", "--json"))
	stdout, stderr := s.run(exitOK, "service", "start", yarnfile(t, "1", greets))
	require.Equal(t, "shop is STABLE: 1 of 1 ready\n", stdout)
	require.Contains(t, stderr, "web-0 is ready on ")
	require.Regexp(t, `\nshop +STABLE +1/1 +1 +application_`, s.out("service", "list"))
	require.Regexp(t, `\nweb-0 +READY +1 `, s.out("service", "status", "shop"))
	require.Contains(t, s.out("__complete", "service", "scale", "shop", "w"), "web\n")

	followed, interrupt := s.start("service", "logs", "-f", "shop", "web")
	awaitLine(t, followed, "web-0 stdout | hello from 0")
	var status service.Status
	require.NoError(t, json.Unmarshal([]byte(s.out("service", "scale", "--json", "shop", "web=+1")), &status))
	require.Equal(t, 2, status.Components[0].Ready)
	awaitLine(t, followed, "web-1 stdout | hello from 1")
	code, _ := interrupt()
	require.Equal(t, exitInterrupted, code)
	require.Equal(t, "web-1 stdout | hello from 1\n", s.out("service", "logs", "shop", "web-1"))

	_, stderr = s.run(exitNotFound, "service", "scale", "shop", "web=9", "wbe=1")
	require.Contains(t, stderr, `no component "wbe"`)
	_, stderr = s.run(exitError, "service", "destroy", "shop")
	require.Contains(t, stderr, "yarnkit service stop shop")
	require.Equal(t, "shop is STOPPED\n", s.out("service", "stop", "shop"))
	require.Equal(t, "hello from 0\n", s.out("service", "logs", "--raw", "shop", "web-0"))

	_, stderr = s.run(exitOK, "service", "scale", "shop", "web=-1")
	require.Equal(t, "yarnkit: warning: the service is stopped, so the change is saved for its next start\n", stderr)
	require.Equal(t, "shop is STABLE: 1 of 1 ready\n", s.out("service", "start", "shop"))
	s.out("service", "stop", "shop")
	s.out("service", "destroy", "shop")
	s.run(exitNotFound, "service", "status", "shop")
}

func TestABadUpdateFailsWithItsReasonAndLeavesItsLogs(t *testing.T) {
	s := newServiceShell(t)
	s.out("service", "start", "--name", "other", yarnfile(t, "1", greets))
	_, stderr := s.run(exitAppFailed, "service", "update", "--name", "other", yarnfile(t, "2", "echo no database >&2; exit 7"))
	require.Regexp(t, `(?s)rolled back.*no database`, stderr)

	require.ElementsMatch(t, []string{"web-0 stdout | hello from 0", "web-0 stderr | no database", ""}, strings.Split(s.out("service", "logs", "other"), "\n"))
	require.Equal(t, 3, strings.Count(s.out("service", "logs", "--all", "--json", "other"), `"Text":"no database\n"`))
}

func TestAStartThatKeepsCrashingFailsWithItsReason(t *testing.T) {
	s := newServiceShell(t)
	_, stderr := s.run(exitAppFailed, "service", "start", yarnfile(t, "1", "echo no database >&2; exit 7"))
	require.Contains(t, stderr, "no database")
	require.Contains(t, s.out("service", "status", "shop"), "\n    no database\n")

	followed, interrupt := s.start("service", "logs", "-f", "--raw", "shop")
	defer interrupt()
	require.True(t, followed.Scan())
	require.Equal(t, "no database", followed.Text())
}

func TestAFolderOrProgramDoesNotHideItsService(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("folder", 0o700))
	for name, mode := range map[string]os.FileMode{"program": 0o700, "faulty": 0o600, "faulty.yaml": 0o700} {
		require.NoError(t, os.WriteFile(name, nil, mode))
	}
	for name, want := range map[string]bool{"absent": false, "folder": false, "program": false, "faulty": true, "faulty.yaml": true} {
		require.Equal(t, want, isMeantAsFile(name), name)
	}
}

func TestEndpointsAreAloneOnStandardOutput(t *testing.T) {
	s := newServiceShell(t)
	// The instance listens on no port, so its check goes to a server of the test's.
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(server.Close)
	s.out("service", "start", yarnfile(t, "1", greets, "ports: [http, admin]", fmt.Sprintf("readiness_check: {type: HTTP, properties: {url: %q}}", server.URL)))
	first, admin := s.out("service", "endpoints", "shop"), s.out("service", "endpoints", "shop", "web/admin")
	require.Regexp(t, `^[\w.]+:\d+\n[\w.]+:\d+\n$`, first+admin)
	require.NotEqual(t, first, admin)
	require.JSONEq(t, fmt.Sprintf("[%q]", strings.TrimSpace(first)), s.out("service", "endpoints", "--json", "shop", "web"))
}

func TestAnInterruptedChangeGoesOn(t *testing.T) {
	s := newServiceShell(t)
	progress, interrupt := s.start("service", "start", yarnfile(t, "1", greets, "ports: [never]"))
	awaitLine(t, progress, "started as ")
	code, rest := interrupt()
	require.Equal(t, exitInterrupted, code)
	require.Contains(t, rest, "The change goes on")
	require.Regexp(t, `\nshop +STARTED +0/1`, s.out("service", "list"))
	require.Empty(t, s.out("service", "endpoints", "shop"))
	require.Empty(t, s.out("service", "scale", "--no-wait", "shop", "web=2"))
}

func TestServiceMistakes(t *testing.T) {
	s := newServiceShell(t)
	for _, args := range [][]string{
		{"nonsense"}, {"start"}, {"start", "--principal", "alice", "shop"}, {"scale", "shop"}, {"scale", "shop", "web"}, {"scale", "shop", "web=many"},
		{"scale", "shop", "=1"}, {"scale", "shop", "web=1", "web=2"}, {"restart", "shop", ""}, {"logs", "--masters", "shop", "web"}, {"logs", "--tail", "-1", "shop"},
	} {
		s.run(exitUsage, append([]string{"service"}, args...)...)
	}
	for _, command := range []string{"update", "status", "endpoints", "logs", "restart", "stop", "destroy"} {
		s.run(exitNotFound, "service", command, "shop")
	}
	for _, name := range []string{"shop", "shop.yaml"} {
		_, stderr := s.run(exitNotFound, "service", "start", name)
		require.Equal(t, fmt.Sprintf("yarnkit: %q is neither a Yarnfile nor a service\n", name), stderr)
	}
	_, stderr := s.run(exitError, "service", "start", yarnfile(t, "1", greets, "prots: [http]"))
	require.Contains(t, stderr, "shop.yaml:8")
}

func TestProgressOnATerminalIsOneLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out bytes.Buffer
		screen := &text.Screen{Out: &out, Terminal: true}
		w := newWatcher(screen)
		w.show(service.Status{
			Spec: service.Spec{Name: "shop"}, State: service.StateUpgrading, Events: []service.Event{{Time: time.Now().Add(-time.Hour), Text: "old news"}},
			Components: []service.ComponentStatus{{
				Component: service.Component{Count: 2}, Ready: 1,
				Instances: []service.Instance{{Name: "web-1", State: service.StateUnready, Reason: "connection refused"}},
			}},
		})
		slog.New(sentences{screen: screen}).With("host", "a").Warn("slow", "tries", 2)
		time.Sleep(2 * quietTime)
		w.close()

		const line = "|shop is UPGRADING: 1 of 2 ready"
		shown := strings.NewReplacer("\r\x1b[K", "|", "\x1b[?7l", "", "\x1b[?7h", "").Replace(out.String())
		require.Equal(t, line+"|yarnkit: warning: slow (host: a, tries: 2)\n"+line+line+"; web-1 is not ready: connection refused|", shown)
	})
}
