// Package jobtest tests a program that calls job.Main, with no cluster. The test
// binary stands in for the program, in a process of its own for each role.
//
//	func TestMain(m *testing.M) { jobtest.Main(m, main) }
//
//	func TestSum(t *testing.T) {
//		if got := jobtest.Output(t, "-n", "3"); got != "14\n" {
//			t.Errorf("got %q", got)
//		}
//	}
package jobtest

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/yarnkit/yarnkit/internal/batch"
)

// asProgram makes the test binary the submitter.
const asProgram = "YARNKIT_JOBTEST"

// Main is the whole of a TestMain. It calls main in the processes that tests
// start, and otherwise runs the tests.
func Main(m *testing.M, main func()) {
	if _, inContainer := batch.Role(); inContainer || os.Getenv(asProgram) != "" {
		main()
		os.Exit(0)
	}
	os.Exit(m.Run())
}

// Output runs the program with -local and args, and returns what it has printed.
// The test ends unless the program exits with 0.
func Output(t testing.TB, args ...string) string {
	t.Helper()
	cmd := Command(t, append([]string{"-local"}, args...)...)
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		t.Fatalf("the job with %q: %v\n%s%s", args, err, &stdout, &stderr)
	}
	return stdout.String()
}

// Command returns a command that runs the program with just args, for a test of a
// failure. Give it -local, or add HADOOP_CONF_DIR of a yarntest cluster to its Env.
// It is interrupted when the test ends.
func Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	if os.Getenv(asProgram) != "" {
		t.Fatal("this package's TestMain must call jobtest.Main")
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = append(os.Environ(), asProgram+"=1")
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, time.Minute
	return cmd
}
