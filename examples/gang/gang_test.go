package main

import (
	"strings"
	"testing"

	"github.com/yarnkit/yarnkit/yarntest"
)

func TestMain(m *testing.M) {
	yarntest.StandIn(main) // In a container, the test binary is the program.
	m.Run()
}

func TestEveryMemberReachesRankZero(t *testing.T) {
	cluster := yarntest.Start(t, yarntest.Options{})

	var out strings.Builder
	if err := run(t.Context(), cluster.Config(), 8, &out); err != nil {
		t.Fatal(err)
	}
	if want := "generation 1: the ranks of 8 members add up to 28\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}
