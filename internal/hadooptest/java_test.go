//go:build hadoop

package hadooptest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/hadooptest"
)

func TestProgramRunsAgainstTheChosenRelease(t *testing.T) {
	out := hadooptest.Program{Source: "testdata/Release.java", Args: []string{"a b", "é"}}.Run(t)
	require.Equal(t, hadooptest.Version()+" a b,é\n", out)
}

func TestProgramFailureCarriesJavasWords(t *testing.T) {
	_, err := hadooptest.Program{Class: "Absent"}.Output(t.Context())
	require.ErrorContains(t, err, "ClassNotFoundException")
}
