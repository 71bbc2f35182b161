package main

import (
	"testing"

	"github.com/yarnkit/yarnkit/job/jobtest"
)

func TestMain(m *testing.M) { jobtest.Main(m, main) }

func TestEveryMemberReachesRankZero(t *testing.T) {
	if got, want := jobtest.Output(t, "-size", "8"), "generation 1: the ranks of 8 members add up to 28\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
