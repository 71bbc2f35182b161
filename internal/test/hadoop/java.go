//go:build hadoop

package hadoop

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// openFlags are the JVM flags without which Hadoop fails on Java 17.
var openFlags = []string{
	"--add-opens=java.base/java.lang=ALL-UNNAMED",
	"--add-opens=java.security.jgss/sun.security.krb5=ALL-UNNAMED",
	"-Djava.net.preferIPv4Stack=true",
}

// quickFlags trade peak speed, which no test needs, for a cheap start.
var quickFlags = []string{
	"-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xms128m", "-Xmx768m",
	"-XX:MetaspaceSize=128m", "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote",
	"-XX:-PrintWarnings", "-Xlog:disable",
}

// Program is Java code to run against the jars of a release.
type Program struct {
	// Source is the path of a Java file, such as "testdata/Dump.java". It is
	// compiled once for each content.
	Source string
	// Class is the main class. The default is the class that Source is named after.
	Class string
	Args  []string
	// Version is the release. The default is [Version].
	Version string
	// ConfDir, if set, joins the classpath, where Hadoop looks for site files.
	ConfDir string
	// Flags are further JVM flags.
	Flags []string
	// Env is added to an environment that holds little but PATH.
	Env []string
	// Jars are the paths of further jars, which go after Hadoop's.
	Jars []string
	// Stock leaves out the flags for a quick start, as Hadoop's own scripts do.
	Stock bool

	sources []string // further files whose classes go before Hadoop's
	cluster *Cluster
}

// Command fetches and compiles what the program needs, and returns it ready to start.
func (p Program) Command(ctx context.Context) (*exec.Cmd, error) {
	version := cmp.Or(p.Version, Version())
	jars, err := classpath(version)
	if err != nil {
		return nil, err
	}
	var before, after []string
	class := cmp.Or(p.Class, strings.TrimSuffix(filepath.Base(p.Source), ".java"))
	sources := p.sources
	if p.Source != "" {
		sources = []string{p.Source}
	}
	for _, source := range sources {
		classes, err := compile(version, jars, source)
		if err != nil {
			return nil, err
		}
		before = append(before, classes)
	}
	if p.ConfDir != "" {
		after = []string{p.ConfDir}
	}
	var classData []string
	// An archive holds only while the jars come first.
	if p.cluster != nil && len(before) == 0 {
		if classData, err = p.cluster.classDataFlags(class); err != nil {
			return nil, err
		}
	}
	tuning := quickFlags
	if p.Stock {
		tuning = nil
	}
	args := slices.Concat(openFlags, tuning, classData, p.Flags, []string{class}, p.Args)
	cmd := exec.CommandContext(ctx, "java", args...)
	cmd.Env = slices.Concat([]string{
		"PATH=" + os.Getenv("PATH"),
		"LANG=C.UTF-8",
		"CLASSPATH=" + strings.Join(slices.Concat(before, jars, p.Jars, after), ":"),
	}, p.Env)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd, nil
}

// Output runs the program and returns its standard output. An error includes
// its standard error.
func (p Program) Output(ctx context.Context) (string, error) {
	cmd, err := p.Command(ctx)
	if err != nil {
		return "", err
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %q: %w\n%s%s", cmp.Or(p.Class, p.Source), p.Args, err, out, &stderr)
	}
	return string(out), err
}

// Run is [Program.Output] for a program that must succeed.
func (p Program) Run(t testing.TB) string {
	t.Helper()
	out, err := p.Output(context.Background())
	must(t, err)
	return out
}

// compile returns the folder that holds the classes of one source file.
func compile(version string, jars []string, source string) (string, error) {
	text, err := os.ReadFile(source)
	if err != nil {
		return "", err
	}
	return cached(version, fmt.Sprintf("classes/%x", sha256.Sum256(text)), func(classes string) error {
		return run(exec.Command("javac", "-J-XX:+UseSerialGC", "-J-XX:TieredStopAtLevel=1", "-proc:none",
			"-encoding", "UTF-8", "-d", classes, "-cp", strings.Join(jars, ":"), source))
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
