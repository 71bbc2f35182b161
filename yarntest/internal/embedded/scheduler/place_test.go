package scheduler

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// newCluster has a and b in /east, and c in /west. Each holds two containers.
func newCluster(dominant bool) *Scheduler {
	s := New(2, dominant, nil)
	for _, place := range [][2]string{{"a", "/east"}, {"b", "/east"}, {"c", "/west"}} {
		node := &Node{Host: place[0], Rack: place[1], Capacity: Amounts{2048, 2}}
		s.Add(node)
		s.SetActive(node, true)
	}
	return s
}

func ask(location string, count int32, relax bool) Ask {
	return Ask{Location: location, Count: count, Relax: relax, Size: Amounts{1024, 1}}
}

func hosts(grants []Grant) (names string) {
	for _, grant := range grants {
		names += grant.Node.Host
	}
	return names
}

func TestPlace(t *testing.T) {
	for name, test := range map[string]struct {
		asks  []Ask
		hosts string
		left  []Ask
	}{
		"spreads, and stops when full": {[]Ask{ask("*", 7, true)}, "abcabc", []Ask{ask("*", 1, true)}},
		"a host, then its rack, then anywhere": {
			[]Ask{ask("a", 5, true), ask("/east", 5, true), ask("*", 5, true)}, "aabbc", []Ask{ask("/east", 1, true), ask("a", 3, true)},
		},
		"a strict host waits": {
			[]Ask{ask("c", 3, true), ask("/west", 3, false), ask("*", 3, false)}, "cc",
			[]Ask{ask("*", 1, false), ask("/west", 1, false), ask("c", 1, true)},
		},
		"a host without its rack loses locality": {[]Ask{ask("c", 1, true), ask("*", 1, true)}, "a", []Ask{ask("c", 1, true)}},
		"a negative count stays":                 {[]Ask{ask("*", -1, true)}, "", []Ask{ask("*", -1, true)}},
	} {
		t.Run(name, func(t *testing.T) {
			var d Demand
			for _, a := range test.asks {
				d.Set(a)
			}
			assert.Equal(t, test.hosts, hosts(newCluster(false).Place(&d)))
			assert.Equal(t, test.left, d.Asks())
		})
	}
}

func TestLowerPriorityNumbersComeFirst(t *testing.T) {
	var d Demand
	for _, key := range []Key{{2, 1}, {1, 9}, {1, 3}} {
		d.Set(Ask{Key: key, Location: Anywhere, Count: 2, Relax: true, Size: Amounts{2048, 1}})
	}
	var keys []Key
	for _, grant := range newCluster(false).Place(&d) {
		keys = append(keys, grant.Key)
	}
	assert.Equal(t, []Key{{1, 3}, {1, 3}, {1, 9}}, keys)
}

func TestVCoresCountOnlyWhenDominant(t *testing.T) {
	for dominant, want := range map[bool]string{false: "abcabc", true: "abc"} {
		var d Demand
		d.Set(Ask{Location: Anywhere, Count: 9, Relax: true, Size: Amounts{1024, 2}})
		assert.Equal(t, want, hosts(newCluster(dominant).Place(&d)))
	}
}

func TestRestoreUndoesAGrant(t *testing.T) {
	var d Demand
	for _, location := range []string{"a", "/east", "*"} {
		d.Set(ask(location, 2, true))
	}
	before := d.Asks()
	for _, grant := range newCluster(false).Place(&d) {
		d.Restore(grant.Served)
	}
	assert.Equal(t, before, d.Asks())
}

func TestRound(t *testing.T) {
	minimum, maximum := Amounts{1024, 1}, Amounts{5000, 4}
	assert.Equal(t, Amounts{2048, 3}, newCluster(true).Round(Amounts{1025, 3}, minimum, maximum))
	assert.Equal(t, Amounts{5000, 1}, newCluster(true).Round(Amounts{4999, 0}, minimum, maximum))
	assert.Equal(t, Amounts{1024, 1}, newCluster(false).Round(Amounts{0, 3}, minimum, maximum))
}
