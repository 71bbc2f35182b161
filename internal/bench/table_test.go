//go:build hadoop

package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRowsHaveMediansSpreadAndRatios(t *testing.T) {
	for want, r := range map[string]row{
		"| job | time | 9 s (7–20) | 0.5 s (0.25–0.75) | 18.0 |": {
			"job", measure{name: "time", unit: "s"}, []float64{9, 20, 7}, []float64{0.75, 0.25},
		},
		"| calls | a second | 1235 | 2469 | 2.0 |": {
			"calls", measure{name: "a second", rate: true}, []float64{1234.5}, []float64{2469},
		},
		"| wait | load |  | 1 |  |": {"wait", measure{name: "load"}, nil, []float64{1}},
	} {
		require.Equal(t, want, r.String())
	}
}
