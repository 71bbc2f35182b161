//go:build hadoop

package sample

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Gates hold each container until the test lets it go, and count its runs from
// files that it writes, so that the count owes nothing to yarnkit.
type Gates struct {
	t   *testing.T
	dir string
}

// NewGates returns gates that are all shut.
func NewGates(t *testing.T) *Gates { return &Gates{t, t.TempDir()} }

// Command is the -shell_command that passes the gates and then prints its number.
func (g *Gates) Command() string {
	return fmt.Sprintf(`g='%s'; n=$YARN_SHELL_ID
echo "$NM_HOST" >> "$g/started.$n"
until [ -e "$g/open.$n" ] || [ -e "$g/open.all" ] || [ ! -d "$g" ]; do sleep 0.3; done
echo "$NM_HOST" >> "$g/done.$n"
echo "$n"`, g.dir)
}

// Open lets the containers with these numbers finish.
func (g *Gates) Open(numbers ...int) {
	for _, n := range numbers {
		require.NoError(g.t, os.WriteFile(filepath.Join(g.dir, "open."+strconv.Itoa(n)), nil, 0o644))
	}
}

// OpenAll lets every container finish, now or later.
func (g *Gates) OpenAll() {
	require.NoError(g.t, os.WriteFile(filepath.Join(g.dir, "open.all"), nil, 0o644))
}

// Started returns, for each number that has started, the host of each of its runs.
func (g *Gates) Started() map[int][]string { return g.hosts("started.") }

// Done is [Gates.Started] for the runs that reached their end.
func (g *Gates) Done() map[int][]string { return g.hosts("done.") }

// Running returns, in order, the numbers that have started and are not done.
func (g *Gates) Running() []int {
	started, done := g.Started(), g.Done()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(started)), func(n int) bool { return done[n] != nil })
}

func (g *Gates) hosts(prefix string) map[int][]string {
	entries, err := os.ReadDir(g.dir)
	require.NoError(g.t, err)
	hosts := map[int][]string{}
	for _, entry := range entries {
		if number, ok := strings.CutPrefix(entry.Name(), prefix); ok {
			n, err := strconv.Atoi(number)
			require.NoError(g.t, err)
			text, err := os.ReadFile(filepath.Join(g.dir, entry.Name()))
			require.NoError(g.t, err)
			if len(text) > 0 {
				hosts[n] = strings.Fields(string(text))
			}
		}
	}
	return hosts
}

// AwaitStarted waits until count numbers have started.
func (g *Gates) AwaitStarted(r *Run, count int) {
	g.t.Helper()
	r.Await(fmt.Sprintf("%d containers have started", count), func() bool { return len(g.Started()) >= count })
}

// Finish opens every gate, and checks that the program succeeds, with each of
// count numbers done exactly once and printed exactly once.
func (g *Gates) Finish(r *Run, count int) {
	g.t.Helper()
	g.OpenAll()
	lines, done := r.Succeed(), g.Done()
	var numbers []string
	for n := 1; n <= count; n++ {
		require.Len(g.t, done[n], 1, "successful runs of number %d", n)
		numbers = append(numbers, strconv.Itoa(n))
	}
	require.Len(g.t, done, count)
	require.ElementsMatch(g.t, numbers, lines)
}

// RequireNoReruns checks that no number was started twice.
func (g *Gates) RequireNoReruns() {
	g.t.Helper()
	for n, hosts := range g.Started() {
		require.Len(g.t, hosts, 1, "starts of number %d", n)
	}
}
