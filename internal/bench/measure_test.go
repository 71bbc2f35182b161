//go:build hadoop

package main

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTableHasMediansSpreadAndRatios(t *testing.T) {
	const s = time.Second
	var table strings.Builder
	printTable(&table, []result{{
		title:   "job",
		java:    []cost{{9 * s, 4 * s, 102400}, {7 * s, 4 * s, 102400}, {20 * s, 5 * s, 204800}},
		yarnkit: []cost{{s / 4, s / 10, 10240}, {3 * s / 4, s / 10, 30720}},
	}})
	require.Equal(t, `| Work | Measure | Java | yarnkit | Java ÷ yarnkit |
| --- | --- | --- | --- | --- |
| job | time | 9 s (7–20) | 0.5 s (0.25–0.75) | 18.0 |
| job | client CPU | 4 s (4–5) | 0.1 s (0.1–0.1) | 40.0 |
| job | client peak memory | 100 MB (100–200) | 20 MB (10–30) | 5.0 |
`, table.String())
}
