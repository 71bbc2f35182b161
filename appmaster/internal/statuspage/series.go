package statuspage

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
)

// maxSamples is even, so that thinning keeps the first sample and the newest.
const maxSamples = 120

// A Series is a growing count over the whole life of an attempt, in bounded memory: when it is
// full, it drops every other sample and takes them half as often.
type Series struct {
	samples []sample
	// skip is how many samples are passed over for each that is kept, and skipped how many have been.
	skip, skipped int
}

type sample struct {
	at    time.Time
	count int
}

// Add notes the count. It is called at a steady rate.
func (s *Series) Add(at time.Time, count int) {
	if s.skipped < s.skip {
		s.skipped++
		return
	}
	s.samples, s.skipped = append(s.samples, sample{at, count}), 0
	if len(s.samples) > maxSamples {
		for i := range maxSamples/2 + 1 {
			s.samples[i] = s.samples[2*i]
		}
		s.samples, s.skip = s.samples[:maxSamples/2+1], 2*s.skip+1
	}
}

// Clone returns a copy that later samples leave alone.
func (s *Series) Clone() Series { return Series{samples: slices.Clone(s.samples)} }

// A Chart is the rate at which a series grew.
type Chart struct {
	Bars         []Bar
	Peak, Latest string
	From, To     time.Time
}

// A Bar is the rate between two samples. Height is in percent of the peak.
type Bar struct {
	Height float64
	Rate   string
	At     time.Time
}

// Chart returns nil while nothing has been counted.
func (s Series) Chart() *Chart {
	if len(s.samples) < 2 || s.samples[len(s.samples)-1].count == 0 {
		return nil
	}
	var rates []float64
	for i, to := range s.samples[1:] {
		from := s.samples[i]
		rates = append(rates, float64(to.count-from.count)/to.at.Sub(from.at).Seconds())
	}
	peak := slices.Max(rates)
	chart := &Chart{Peak: formatRate(peak), Latest: formatRate(rates[len(rates)-1]), From: s.samples[0].at, To: s.samples[len(rates)].at}
	for i, rate := range rates {
		chart.Bars = append(chart.Bars, Bar{Height: 100 * rate / peak, Rate: formatRate(rate), At: s.samples[i+1].at})
	}
	return chart
}

func formatRate(rate float64) string {
	if rate < 10 {
		return fmt.Sprintf("%.2f", rate)
	}
	return humanize.Comma(int64(math.Round(rate)))
}
