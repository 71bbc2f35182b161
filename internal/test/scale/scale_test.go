//go:build linux && !race

package scale

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestResumingTakesAtMostTwiceTheMemory(t *testing.T) {
	for _, w := range []workload{{Tasks: 500_000, Workers: 4}, {Tasks: 90_000, Workers: 4, ResultSize: 1000}} {
		first, second := measure(t, w)
		t.Logf("%+v: first %+v, second %+v", w, first, second)
		assert.LessOrEqual(t, second.PeakMB, 2*first.PeakMB)
	}
}

func TestLargeResultsWaitOnTheirWorkers(t *testing.T) {
	first, second := measure(t, workload{Tasks: 30, Workers: 30, ResultSize: 10_000_000, Stall: 3 * time.Second})
	t.Logf("first %+v, second %+v", first, second)
	assert.Less(t, first.PeakMB, 300.0, "the results alone are 300 MB")
	assert.LessOrEqual(t, second.PeakMB, 2*first.PeakMB)
}

func BenchmarkResume(b *testing.B) {
	for _, w := range []workload{
		{Tasks: 100_000}, {Tasks: 1_000_000}, {Tasks: 10_000_000},
		{Tasks: 100_000, ResultSize: 1000}, {Tasks: 50, ResultSize: 16<<20 - 10},
	} {
		b.Run(fmt.Sprintf("tasks=%d/result=%d", w.Tasks, w.ResultSize), func(b *testing.B) {
			w.Workers = 4
			for b.Loop() {
				first, second := measure(b, w)
				b.ReportMetric(first.Time.Seconds(), "run-s")
				b.ReportMetric(first.PeakMB, "run-MB")
				b.ReportMetric(second.Time.Seconds(), "resume-s")
				b.ReportMetric(second.PeakMB, "resume-MB")
			}
		})
	}
}
