package simulation

import (
	"flag"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
)

const quickSeeds = 100

var (
	seeds    = flag.Uint64("seeds", quickSeeds, "run the seeds from 1 to `n`")
	onlySeed = flag.Uint64("seed", 0, "run only this seed, and print its events")
)

func TestSeeds(t *testing.T) { runSeeds(t, "Seeds", situations, simulate) }

// runSeeds runs the seeds that the flags name, and checks that they reach each situation. The name
// is the test's, for the command that replays a failure.
func runSeeds(t *testing.T, name string, situations []string, simulate func(*testing.T, uint64) *journal) {
	first, last := uint64(1), *seeds
	if *onlySeed != 0 {
		first, last = *onlySeed, *onlySeed
	}
	var mu sync.Mutex
	reached := map[string]int{}
	t.Run("seed", func(t *testing.T) {
		for seed := first; seed <= last; seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				j := simulate(t, seed)
				if *onlySeed != 0 {
					fmt.Fprintln(t.Output(), strings.Join(j.events, "\n"))
				}
				if len(j.violations) > 0 {
					t.Errorf("%s\nreplay with: go test ./internal/test/simulation -run %s -seed %d -v", strings.Join(j.violations, "\n"), name, seed)
				}
				mu.Lock()
				defer mu.Unlock()
				for situation, n := range j.reached {
					reached[situation] += n
				}
			})
		}
	})
	t.Logf("situations reached: %v", reached)
	if last-first+1 >= quickSeeds {
		for _, situation := range situations {
			assert.Positive(t, reached[situation], "no seed reached %q, so its checks prove nothing", situation)
		}
	}
}

// situations are those that the checks exist for. Most are causes of a completion.
var situations = []string{
	"succeeded", "failed", "released", "stopped", "preempted", "node lost", "start failed", "forgotten",
	"cancel", "rejection", "survivor", "late survivor", "survivors lost", "key roll",
}

// simulate runs one seed to its end, in a bubble of its own.
func simulate(t *testing.T, seed uint64) (j *journal) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, seed)
		j = w.journal
		w.run()
	})
	return j
}
