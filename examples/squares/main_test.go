package main

import (
	"testing"

	"github.com/yarnkit/yarnkit/job/jobtest"
)

func TestMain(m *testing.M) { jobtest.Main(m, main) }

func TestSquares(t *testing.T) {
	if got := jobtest.Output(t); got != "[1 4 9 16 25]\n" {
		t.Errorf("got %q", got)
	}
}
