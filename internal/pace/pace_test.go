package pace_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/yarnkit/yarnkit/internal/pace"
)

func TestTheIntervalGrowsFromShortestToLongest(t *testing.T) {
	assert.Equal(t, pace.Shortest, pace.Interval(-time.Hour))
	assert.Equal(t, pace.Shortest, pace.Interval(0))
	assert.Equal(t, 50*time.Millisecond, pace.Interval(time.Second))
	assert.Equal(t, pace.Longest, pace.Interval(8*time.Second))
	assert.Equal(t, pace.Longest, pace.Interval(1<<63-1))
}

func TestPollQuickensAfterAChangeAndEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var pauses []time.Duration
		last := time.Now()
		err := pace.Poll(ctx, func() (done, changed bool, err error) {
			pauses, last = append(pauses, time.Since(last)), time.Now()
			return false, pauses[len(pauses)-1] == pace.Longest, nil
		})
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Contains(t, pauses, pace.Longest)
		for i, pause := range pauses[:len(pauses)-1] {
			if pause == pace.Longest {
				assert.Equal(t, pace.Shortest, pauses[i+1])
			}
		}
	})
}
