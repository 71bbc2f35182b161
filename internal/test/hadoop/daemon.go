//go:build hadoop

package hadoop

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// startTimeout is long enough for a machine that is busy with other work.
const startTimeout = 8 * time.Minute

// Daemon is one Java server of a cluster.
type Daemon struct {
	Name string
	Host string
	// Rack is set for a NodeManager.
	Rack string
	// Address is the main RPC address: a ResourceManager's for clients, and a
	// NodeManager's node id.
	Address    string
	WebAddress string
	// Dir is the working folder. It holds "conf" and the log.
	Dir   string
	Class string
	Args  []string
	// ReadyLine is what the daemon logs once it serves.
	ReadyLine string
	Extras

	cluster   *Cluster
	release   string // if not the cluster's
	process   *os.Process
	exited    chan struct{}
	frozen    bool
	logOffset int // where the current run's log begins
}

// ConfDir returns the folder of the daemon's own configuration.
func (d *Daemon) ConfDir() string { return filepath.Join(d.Dir, "conf") }

// Log returns everything that the daemon has printed, over all its runs.
func (d *Daemon) Log() string {
	text, err := os.ReadFile(d.logPath())
	if err != nil {
		return ""
	}
	return string(text)
}

func (d *Daemon) logPath() string { return filepath.Join(d.Dir, "log") }

// Set changes settings in the daemon's files. The daemon notices when it next
// reads them: at a restart, or at a refresh through [Cluster.Admin].
func (d *Daemon) Set(t testing.TB, settings Settings) {
	t.Helper()
	maps.Copy(d.Settings, settings)
	must(t, d.writeConf())
}

// WriteFile adds or replaces an executable file in the configuration folder.
func (d *Daemon) WriteFile(t testing.TB, name, content string) {
	t.Helper()
	d.Files[name] = content
	must(t, replaceFile(filepath.Join(d.ConfDir(), name), content))
}

// Kill ends the daemon with SIGKILL. A NodeManager's containers live on.
func (d *Daemon) Kill(t testing.TB) {
	t.Helper()
	if d.process == nil {
		t.Fatalf("%s belongs to another process", d.Name)
	}
	must(t, d.process.Kill())
	<-d.exited
}

// KillHost ends a NodeManager and its containers, as a power cut would.
func (d *Daemon) KillHost(t testing.TB) {
	t.Helper()
	d.Kill(t)
	must(t, run(exec.Command("bash", "-c", killOwned, "kill", d.Dir)))
}

// Start starts the daemon unless it is running, and waits until it serves.
func (d *Daemon) Start(t testing.TB) {
	t.Helper()
	if !d.running() {
		must(t, d.launch())
		must(t, d.awaitReady())
	}
}

// Restart is Kill, then Start.
func (d *Daemon) Restart(t testing.TB) {
	t.Helper()
	d.Kill(t)
	d.Start(t)
}

func (d *Daemon) running() bool {
	select {
	case <-d.exited:
		return false
	default:
		return true
	}
}

func (d *Daemon) writeConf() error {
	files := map[string]string{"log4j.properties": fmt.Sprintf(log4j, "INFO")}
	maps.Copy(files, d.Files)
	for name, content := range files {
		if err := replaceFile(filepath.Join(d.ConfDir(), name), content); err != nil {
			return err
		}
	}
	return writeSettings(d.ConfDir(), daemonDefaults, d.cluster.Settings, d.Settings)
}

func (d *Daemon) program(args ...string) Program {
	p := d.cluster.Java(d.Class, args...)
	p.ConfDir = d.ConfDir()
	if d.release != "" {
		p.Version, p.cluster = d.release, nil // The cluster's class archives are another release's.
	}
	p.sources, p.Jars = d.Sources, d.Jars
	p.Flags = slices.Concat(p.Flags, []string{"-Djava.io.tmpdir=" + d.Dir}, d.Flags)
	p.Env = slices.Concat(p.Env, []string{ownerVariable + "=" + d.Dir + "/", "HADOOP_CONF_DIR=" + d.ConfDir()}, d.Env)
	return p
}

func (d *Daemon) launch() error {
	cmd, err := d.program(d.Args...).Command(context.Background())
	if err != nil {
		return err
	}
	log, err := os.OpenFile(d.logPath(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer log.Close()
	d.logOffset = len(d.Log())
	cmd.Dir, cmd.Stdout, cmd.Stderr = d.Dir, log, log
	cmd.SysProcAttr = ownSession()
	if err := d.Enter(cmd).Start(); err != nil {
		return fmt.Errorf("starting %s: %w", d.Name, err)
	}
	exited := make(chan struct{})
	d.process, d.exited, d.frozen = cmd.Process, exited, false
	go func() {
		defer close(exited)
		_ = cmd.Wait() // daemons end by being killed
	}()
	return nil
}

// awaitReady watches the log, the one sign that needs no credentials.
func (d *Daemon) awaitReady() error { return d.awaitLine(d.ReadyLine, 1) }

// awaitLine waits until the current run has logged line count times.
func (d *Daemon) awaitLine(line string, count int) error {
	deadline := time.After(startTimeout)
	for strings.Count(d.Log()[d.logOffset:], line) < count {
		select {
		case <-d.exited:
			return fmt.Errorf("%s exited while starting:\n%s", d.Name, tail(d.Log(), 60))
		case <-deadline:
			return fmt.Errorf("%s did not start in %v:\n%s", d.Name, startTimeout, tail(d.Log(), 60))
		case <-time.After(100 * time.Millisecond):
		}
	}
	return nil
}

func tail(log string, count int) string {
	lines := strings.Split(strings.TrimSpace(log), "\n")
	var out strings.Builder
	for _, line := range lines[max(0, len(lines)-count):] {
		fmt.Fprintf(&out, "%.300s\n", line)
	}
	return out.String()
}
