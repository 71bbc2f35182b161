//go:build hadoop

package hadoop_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

func TestProgramRunsAgainstTheChosenRelease(t *testing.T) {
	out := hadoop.Program{Source: "testdata/Release.java", Args: []string{"a b", "é"}}.Run(t)
	require.Equal(t, hadoop.Version()+" a b,é\n", out)
}

func TestProgramFailureCarriesJavasWords(t *testing.T) {
	_, err := hadoop.Program{Class: "Absent"}.Output(t.Context())
	require.ErrorContains(t, err, "ClassNotFoundException")
}
