//go:build hadoop

package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// yarnfile is what both sides run. An instance leaves its process id in a file named after its container.
const (
	yarnfile = `{"name": %q, "version": "1", "components": [{
	"name": "sleeper", "number_of_containers": 3, "resource": {"cpus": 1, "memory": "256"},
	"launch_command": "exec sh %[2]s/instance %[2]s/started"}]}`
	instanceScript = `echo $$ >"$1/$CONTAINER_ID"; exec sleep 900`
)

var serviceMeasures = []measure{
	{name: "start 3: running", unit: "s"}, {name: "start 3: ready", unit: "s"},
	{name: "replace 1: running", unit: "s"}, {name: "replace 1: ready", unit: "s"},
	{name: "scale to 5: running", unit: "s"}, {name: "scale to 5: ready", unit: "s"},
	{name: "ApplicationMaster peak memory", unit: "MB"},
}

// A framework runs services: YARN Services, or yarnkit.
type framework struct {
	start func(name, file string) command
	scale func(name, component string, count int) command
	// ready reports whether the framework has made known that all these containers are ready.
	ready func(name string, containers []yarn.ContainerID) (bool, error)
}

func services(b *bench) ([]row, error) {
	java, err := b.yarnServices()
	if err != nil {
		return nil, err
	}
	conf, err := yarnconf.LoadDir(b.cluster.ConfDir)
	if err != nil {
		return nil, err
	}
	rm, err := client.New(conf, client.Options{})
	if err != nil {
		return nil, err
	}
	defer rm.Close()
	yarnkit := b.yarnkitServices(rm)
	return contest{work: "A service", warmUps: 1, runs: b.runs, measures: serviceMeasures}.takeTurns(
		func() ([]float64, error) { return b.observeService(java) },
		func() ([]float64, error) { return b.observeService(yarnkit) })
}

// A trial is the life of one service.
type trial struct {
	framework
	name, dir string
	known     map[yarn.ContainerID]int // the process id of each instance that has started
	times     []float64
}

// observeService gives the serviceMeasures.
func (b *bench) observeService(f framework) ([]float64, error) {
	dir, err := os.MkdirTemp(b.cluster.Dir, "service")
	if err != nil {
		return nil, err
	}
	t := &trial{framework: f, name: filepath.Base(dir), dir: dir}
	file := filepath.Join(dir, "Yarnfile")
	if err := errors.Join(
		os.WriteFile(file, fmt.Appendf(nil, yarnfile, t.name, dir), 0o600),
		os.WriteFile(filepath.Join(dir, "instance"), []byte(instanceScript), 0o600),
		os.Mkdir(filepath.Join(dir, "started"), 0o700),
	); err != nil {
		return nil, err
	}

	if err := t.step(3, f.start(t.name, file).action()); err != nil {
		return nil, err
	}
	victim := slices.Collect(maps.Keys(t.known))[0]
	pid := t.known[victim]
	if err := t.step(1, func() error { return syscall.Kill(pid, syscall.SIGKILL) }); err != nil {
		return nil, err
	}
	if err := t.step(2, f.scale(t.name, "sleeper", 5).action()); err != nil {
		return nil, err
	}
	peakKB := b.masterPeakKB()
	_, err = b.yarnkit(cliPackage, "kill", victim.Attempt.App.String()).runNow()
	return append(t.times, float64(peakKB)/1024), err
}

func (c command) action() func() error {
	return func() error {
		_, err := c.runNow()
		return err
	}
}

// step times how long after the start of an action a number of new instances run, and are ready.
func (t *trial) step(instances int, action func() error) error {
	pause()
	before, start := t.known, time.Now()
	done := make(chan error, 1)
	go func() { done <- action() }()

	var added []yarn.ContainerID
	running := func() (_ bool, err error) {
		t.known, err = startedIn(filepath.Join(t.dir, "started"))
		added = slices.DeleteFunc(slices.Collect(maps.Keys(t.known)), func(id yarn.ContainerID) bool { return before[id] != 0 })
		return len(added) >= instances, err
	}
	for _, reached := range []func() (bool, error){running, func() (bool, error) { return t.ready(t.name, added) }} {
		if err := await(reached); err != nil {
			select {
			case actionErr := <-done:
				err = errors.Join(err, actionErr)
			default:
			}
			return fmt.Errorf("waiting for %d new instances of %s: %w", instances, t.name, err)
		}
		t.times = append(t.times, time.Since(start).Seconds())
	}
	return <-done
}

func await(reached func() (bool, error)) error {
	const patience = 2 * time.Minute
	for start := time.Now(); time.Since(start) < patience; time.Sleep(20 * time.Millisecond) {
		if ok, err := reached(); ok || err != nil {
			return err
		}
	}
	return fmt.Errorf("gave up after %v", patience)
}

// startedIn reads the files that instances have finished writing.
func startedIn(dir string) (map[yarn.ContainerID]int, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	pids := map[yarn.ContainerID]int{}
	for _, entry := range entries {
		id, idErr := yarn.ParseContainerID(entry.Name())
		text, readErr := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err := errors.Join(idErr, readErr); err != nil {
			return nil, err
		}
		if line, whole := strings.CutSuffix(string(text), "\n"); whole {
			if pids[id], err = strconv.Atoi(line); err != nil {
				return nil, err
			}
		}
	}
	return pids, nil
}
