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

func TestExitCodesOfWrongCommandLines(t *testing.T) {
	for arg, want := range map[string]string{"-size=0": "exit status 1", "extra": "exit status 1", "-unknown": "exit status 2"} {
		if err := jobtest.Command(t, "-local", arg).Run(); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", arg, err, want)
		}
	}
}
