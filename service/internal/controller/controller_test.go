package controller_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/yarnkit/yarnkit/service/internal/controller"
	"github.com/yarnkit/yarnkit/service/internal/plan"
)

func start(t *testing.T, components ...plan.Component) *scenario {
	s := &scenario{world: newWorld(1, t.Fatalf), floor: map[string]int{}}
	s.requests = []plan.Request{{Define: service("1", components...)}}
	return s
}

// timesOf returns when the events that hold a text happened.
func (s *scenario) timesOf(text string) (times []time.Time) {
	for _, event := range s.latest.Events {
		if strings.Contains(event.Text, text) {
			times = append(times, event.At)
		}
	}
	return times
}

func TestACrashLoopBacksOffAndSaysWhy(t *testing.T) {
	s := start(t, component("web", 1, crashes))
	s.until("crashes often", func() bool { return len(s.timesOf("exited with 1")) == 10 })
	times := s.timesOf("exited with 1")
	for i, pause := range []time.Duration{0, 1, 2, 4, 8, 16, 32, 60, 60} {
		assert.WithinRange(t, times[i+1], times[i].Add(pause*time.Second), times[i].Add((pause+7)*time.Second))
	}
	web := s.latest.Component("web")
	assert.Regexp(t, `^web-0 has failed 10 times in a row. Last, web-0 on host\d exited with 1\nno such table$`, web.Trouble)
	assert.Contains(t, web.Rows()[0].Note(), "is tried again at")
}

func TestAMinuteOfHealthEndsARowOfFailures(t *testing.T) {
	s := start(t, component("web", 1, serves))
	for range 5 {
		s.settle()
		s.containers[0].faulted, s.containers[0].end = true, &controller.End{Reason: "died"}
		s.until("counts it", func() bool { return len(s.latest.Component("web").Slots) == 1 })
		assert.Equal(t, 1, s.latest.Component("web").Slots[0].Failures)
		s.until("forgives it", func() bool { return len(s.latest.Component("web").Slots) == 0 })
	}
}

func TestABadHostIsAvoidedAndDoesNotFailAnUpdate(t *testing.T) {
	s := start(t, component("web", 4, serves))
	s.settle()
	s.badHost = s.hosts[0]
	s.requests = append(s.requests, plan.Request{Update: service("2", component("web", 4, serves+" again"))})
	s.settle()
	assert.Equal(t, "2", s.record.Wanted.Plan.Version)
	assert.Equal(t, []string{s.badHost}, s.record.Avoided)
	s.until("tries the host again", func() bool { return len(s.avoided) == 0 })
}

func TestAnInstanceOnASilentNodeIsWithdrawnAndThenReplaced(t *testing.T) {
	s := start(t, component("web", 2, serves))
	s.settle()
	silent, cutAt := s.containers[0], s.now
	silent.faulted, silent.cutUntil = true, s.now.Add(time.Hour)
	s.until("releases it", func() bool { return silent.released })
	assert.WithinDuration(t, cutAt.Add(3*time.Second), silent.listedAt, 2*time.Second)
	assert.WithinDuration(t, cutAt.Add(15*time.Second), s.now, time.Second)
	s.settle()
}

func TestAVersionThatCrashesSoonAfterItIsReadyIsRolledBack(t *testing.T) {
	s := start(t, component("web", 3, serves))
	s.settle()
	bad := component("web", 3, crashesLate)
	bad.Update.MinReady = time.Second // The first one passes for good.
	s.requests = append(s.requests, plan.Request{Update: service("2", bad)}, plan.Request{Scale: &plan.Scale{Component: "web", Count: 4}})
	s.settle()
	assert.Equal(t, "1", s.record.Wanted.Plan.Version)
	assert.Contains(t, s.record.Wanted.Rollback.Reason, "3 times in a row")
	assert.Len(t, s.containers, 4, "a rollback keeps a later change of the count")
}

func TestDecommissionedNumbersAreSkipped(t *testing.T) {
	s := start(t, component("web", 3, serves))
	s.settle()
	next := component("web", 3, serves)
	next.Skip = []int{1}
	s.calm, s.requests = true, append(s.requests, plan.Request{Update: service("2", next)})
	s.settle()
	var numbers []int
	for _, in := range s.record.Component("web").Instances {
		numbers = append(numbers, in.Number)
	}
	assert.Equal(t, []int{0, 2, 3}, numbers)
}

func TestOneComponentCanEndTheService(t *testing.T) {
	job := component("job", 2, succeeds, "db")
	job.Restart, job.EndsService = plan.Never, true
	s := start(t, component("db", 1, serves), job)
	s.until("ends", func() bool {
		s.advance()
		_, ended := s.c.Ended()
		return ended
	})
	assert.Equal(t, &controller.Ending{State: controller.Succeeded, Reason: "job has finished"}, s.latest.Ending)
	assert.Len(t, s.timesOf("has succeeded"), 2)
	assert.True(t, slices.IsSortedFunc(slices.Concat(s.timesOf("db-0 is ready"), s.timesOf("has succeeded")), time.Time.Compare))
}

func TestAnIdleControllerAsksForNothing(t *testing.T) {
	s := start(t, component("web", 3, serves))
	s.settle()
	s.until("rests", func() bool { return s.wake.IsZero() })
	serial := s.c.Serial()
	assert.Zero(t, s.c.Step(s.now.Add(24*time.Hour), 4))
	assert.Equal(t, serial, s.c.Serial())
}

func TestAnApplicationMasterThatIsCutOffRestartsNothing(t *testing.T) {
	s := start(t, component("web", 3, serves))
	s.settle()
	back := s.now.Add(5 * time.Minute)
	s.storageBackAt, s.calm = back, true
	for _, c := range s.containers {
		c.cutUntil = back.Add(10 * time.Second)
	}
	s.until("is back", func() bool { return s.now.After(back.Add(time.Minute)) })
	assert.EqualValues(t, 3, s.lastID)
	assert.Empty(t, s.timesOf("no longer ready"))
}

func TestASurvivorThatStaysSilentIsWithdrawnBeforeItIsReplaced(t *testing.T) {
	s := start(t, component("web", 2, serves))
	s.settle()
	silent := s.containers[0]
	silent.faulted, silent.cutUntil = true, s.now.Add(time.Hour)
	s.killMaster()
	s.until("releases it", func() bool { return silent.released })
	assert.WithinDuration(t, s.now.Add(-30*time.Second), silent.listedAt, 2*time.Second)
}

func TestARollbackDoesNotRunAFinishedComponentAgain(t *testing.T) {
	setup := func(command string) plan.Component {
		c := component("setup", 1, command)
		c.Restart = plan.Never
		return c
	}
	s := start(t, setup(succeeds), component("web", 1, serves))
	s.settle()
	s.requests = append(s.requests, plan.Request{Update: service("2", setup(crashes), component("web", 1, serves))})
	s.settle()
	assert.Contains(t, s.record.Wanted.Rollback.Reason, "setup-0 has failed")
	assert.Equal(t, controller.Succeeded, s.record.Component("setup").State)
	assert.Len(t, s.timesOf("has succeeded"), 1)
}

func TestAComponentThatWasRemovedWhileTheServiceStoodIsNotStarted(t *testing.T) {
	s := start(t)
	s.record.Wanted = plan.Wanted{Plan: service("1", component("old", 1, serves)), Proven: true}
	s.requests = []plan.Request{{Update: service("2", component("web", 1, serves))}}
	s.settle()
	assert.EqualValues(t, 1, s.lastID)
}

func TestADependentIsToldWhereItsDependencyWasLastReady(t *testing.T) {
	s := start(t, component("db", 1, serves), component("web", 1, serves, "db"))
	s.settle()
	host := s.containers[0].Node.Host
	for _, c := range s.containers {
		c.faulted, c.end = true, &controller.End{Reason: "died"}
	}
	s.until("asks again", func() bool { return len(s.asks) == 2 })
	s.asks[0].grantAt = s.now.Add(time.Hour)
	s.until("assigns it", func() bool { return len(s.containers) == 1 && s.containers[0].assignment != nil })
	assert.Equal(t, host, s.containers[0].assignment.Peers["DB-0_HOST"])
}
