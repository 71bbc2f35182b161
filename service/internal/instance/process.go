package instance

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/yarnkit/yarnkit/internal/format/instancename"
	"github.com/yarnkit/yarnkit/internal/process"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
	"github.com/yarnkit/yarnkit/service/internal/instance/render"
	"github.com/yarnkit/yarnkit/service/internal/plan"
)

// maxHungGrace is the most time that a process gets after failing its liveness check.
const maxHungGrace = 10 * time.Second

var errStopping = errors.New("it is being stopped")

// An outcome is how an instance ended.
type outcome struct {
	code      int
	reason    string
	succeeded bool
}

// supervise returns once there is no process, and none will be started.
func (s *supervisor) supervise() outcome {
	select {
	case <-s.assigned:
	case <-s.stopping.Done():
		return s.notStarted(nil)
	}
	a := s.assignment.Load()
	if s.logDir != "" {
		if err := instancename.Write(s.logDir, instanceName(a.Identity)); err != nil {
			s.log.Warn("could not label the logs with the instance's name", "error", err)
		}
	}
	ports, release, err := reservePorts(a.Process.Ports)
	if err != nil {
		return s.notStarted(err)
	}
	defer release()
	url, closeDirectory, err := serveDirectory(s.link.lookup)
	if err != nil {
		return s.notStarted(err)
	}
	defer closeDirectory()
	scope, err := s.prepare(a, ports, url)
	if err != nil {
		return s.notStarted(err)
	}
	checks, err := newChecks(a, s.node, ports, scope.Fill)
	if err != nil || s.stopping.Err() != nil {
		return s.notStarted(err)
	}
	if port := checks.ownPort(); len(ports) == 0 && port != 0 {
		ports = map[string]uint32{defaultPort: port}
	}
	s.link.update(func(r *pb.InstanceReport) { r.Ports = ports })

	cmd := exec.Command(process.Bash(), "-c", scope.Script(a.Process.Command))
	cmd.Env, cmd.Stdout, cmd.Stderr = scope.Environ(), os.Stdout, os.Stderr
	defer process.AdoptOrphans(func() { err = s.group.Start(cmd) })()
	defer s.group.Close()
	if errors.Is(err, syscall.E2BIG) {
		err = errors.New("the command or a variable is longer than the system allows: ship the data as a file")
	}
	if err != nil {
		return s.notStarted(err)
	}
	s.log.Info("started the instance", "name", instanceName(a.Identity), "pid", cmd.Process.Pid, "ports", ports)
	return s.watch(cmd, checks, min(a.StopGrace, maxHungGrace))
}

// notStarted prefers the reason to stop, if there is one, to an error that stopping may have caused.
func (s *supervisor) notStarted(err error) outcome {
	if cause := context.Cause(s.stopping); cause != nil {
		if _, failed := errors.AsType[failure](cause); !failed {
			return outcome{reason: "was stopped before it started"}
		}
		err = cause
	}
	complain(err)
	return outcome{code: 1, reason: "could not start: " + err.Error()}
}

func instanceName(id plan.Identity) string { return id.Component + "-" + strconv.Itoa(id.Number) }

// prepare works out the process's variables, and writes its configuration files.
func (s *supervisor) prepare(a *plan.Assignment, ports map[string]uint32, endpoints string) (*render.Scope, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	scope := &render.Scope{
		Placeholders: map[string]string{
			"COMPONENT_NAME.lc": strings.ToLower(a.Identity.Component),
			"CONTAINER_ID":      os.Getenv("CONTAINER_ID"),
			"THIS_HOST":         s.node.name,
		},
		Variables: map[string]string{
			"COMPONENT_NAME":          a.Identity.Component,
			"COMPONENT_INSTANCE_NAME": instanceName(a.Identity),
			"COMPONENT_ID":            strconv.Itoa(a.Identity.Number),
			"SERVICE_NAME":            a.Process.Placeholders["SERVICE_NAME"],
			"LOG_DIR":                 s.logDir,
			"WORK_DIR":                dir,
			EnvEndpoints:              endpoints,
		},
		Inherited: inherited(),
		LogDir:    s.logDir,
	}
	maps.Copy(scope.Placeholders, a.Process.Placeholders)
	maps.Copy(scope.Placeholders, a.Peers)
	env := maps.Clone(a.Process.Env)
	for name, port := range ports {
		variable := "PORT_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		scope.Variables[variable] = strconv.Itoa(int(port))
		delete(env, variable) // The port that is checked and published is the one picked here.
	}
	if err := scope.AddEnv(s.stopping, env); err != nil {
		return nil, err
	}
	return scope, scope.WriteConfigs(dir, a.Process.Configs)
}

// inherited returns the supervisor's environment, less what would make the process take itself for
// a supervisor. Programs written for YARN Services expect UTF-8, so that is the default.
func inherited() []string {
	private := []string{workerlink.EnvAddress, workerlink.EnvAddressFile, workerlink.EnvGroup, workerlink.EnvStopGrace}
	return slices.DeleteFunc(append([]string{"LANG=C.UTF-8"}, os.Environ()...), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(private, name)
	})
}

// watch checks the process until it exits or is to be stopped, and then stops it.
func (s *supervisor) watch(cmd *exec.Cmd, checks *checks, hungGrace time.Duration) outcome {
	running, exited := context.WithCancel(s.stopping)
	done := make(chan struct{})
	go func() {
		_ = cmd.Wait() // ProcessState says more.
		close(done)
		exited()
	}()
	if err := checks.run(running, s.reportReady); err != nil {
		s.stopWithin(failure{err}, hungGrace)
	}
	cause := context.Cause(s.stopping)
	if cause == nil {
		code, how := describeExit(cmd.ProcessState)
		return outcome{code: code, reason: how, succeeded: code == 0}
	}

	s.log.Info("stopping the instance", "reason", cause)
	_, failed := errors.AsType[failure](cause)
	if failed {
		s.reportReady(cause)
	} else {
		s.reportReady(errStopping)
	}
	s.group.Signal(syscall.SIGTERM)
	s.group.Resume()
	select {
	case <-done:
		// A wrapper script ends at once, while the program that it started still saves its work.
		s.group.Wait(s.killing)
	case <-s.killing.Done():
		s.group.Signal(syscall.SIGKILL)
		_ = cmd.Process.Kill() // in case it has left the group
		<-done
	}
	code, how := describeExit(cmd.ProcessState)
	if failed {
		return outcome{code: max(code, 1), reason: cause.Error()}
	}
	return outcome{code: code, reason: "was told to stop, and " + how}
}

// describeExit returns the code that a shell would give, and a phrase.
func describeExit(state *os.ProcessState) (code int, how string) {
	if state == nil {
		return 1, "could not be waited for"
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), fmt.Sprintf("died of signal %d (%v)", int(status.Signal()), status.Signal())
	}
	return state.ExitCode(), fmt.Sprintf("exited with %d", state.ExitCode())
}
