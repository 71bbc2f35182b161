package conformance

import (
	"errors"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

var attemptCases = cases{
	"exiting without finishing fails, even with code 0": func(s *session) {
		id := s.submit(s.newManaged("true"))
		report := s.awaitState(id, protocol.YarnApplicationState_FAILED)
		assert.Equal(s, protocol.FinalApplicationStatus_APP_FAILED, report.GetFinalApplicationStatus())
		assert.Regexp(s, `failed 2 times due to AM Container for appattempt_\w+_000002 exited with  exitCode: 0`, report.GetDiagnostics())

		request := &protocol.GetApplicationAttemptsRequest{ApplicationId: protocol.FromApplicationID(id)}
		attempts := must(s.raw.GetApplicationAttempts(s.ctx, request))(s).GetApplicationAttempts()
		require.Len(s, attempts, 2)
		for _, attempt := range attempts {
			assert.Equal(s, protocol.YarnApplicationAttemptState_APP_ATTEMPT_FAILED, attempt.GetYarnApplicationAttemptState())
			assert.EqualValues(s, 1, attempt.GetAmContainerId().Value().Seq)
		}
	},

	"the last attempt's error output is in the diagnostics": func(s *session) {
		spec := s.newManaged(`echo $APP_SUBMIT_TIME_ENV $APPLICATION_WEB_PROXY_BASE > <LOG_DIR>/stderr; exit 3`)
		spec.MaxAppAttempts = new(int32(1))
		id := s.submit(spec)
		assert.Regexp(s, `(?s)failed 1 times .*exitCode: 3.*Last 4096 bytes of stderr :\n\d{13} /proxy/`+id.String(),
			s.awaitState(id, protocol.YarnApplicationState_FAILED).GetDiagnostics())
	},

	"a managed finish is confirmed later, and ends the application at once": func(s *session) {
		p := s.newPuppet(false)
		m := p.attempt(1)
		m.register()
		request := &protocol.FinishApplicationMasterRequest{
			FinalApplicationStatus: protocol.FinalApplicationStatus_APP_FAILED.Enum(), Diagnostics: new("bad input"),
		}
		assert.False(s, must(m.finish(request))(s).GetIsUnregistered())
		s.until("the confirmation", func() bool { return must(m.finish(request))(s).GetIsUnregistered() })
		report := s.awaitState(p.app, protocol.YarnApplicationState_FINISHED)
		assert.Equal(s, protocol.FinalApplicationStatus_APP_FAILED, report.GetFinalApplicationStatus())
		assert.Equal(s, "bad input", report.GetDiagnostics())
		m.ask(anywhere(0, 1))
		m.expectNoGrant()

		p.exit(1)
		s.until("the attempt's end", func() bool { return m.tryAsk() != nil })
		assert.EqualValues(s, 1, s.report(p.app).GetCurrentApplicationAttemptId().GetAttemptId())
	},

	"an unmanaged finish is confirmed at once, and no status means failure": func(s *session) {
		m := s.newMaster()
		assert.True(s, must(m.finish(&protocol.FinishApplicationMasterRequest{}))(s).GetIsUnregistered())
		report := s.awaitState(m.id.App, protocol.YarnApplicationState_FINISHED)
		assert.Equal(s, protocol.FinalApplicationStatus_APP_FAILED, report.GetFinalApplicationStatus())
	},

	"an attempt that is over is refused, and its containers are killed": func(s *session) {
		m := s.newMaster()
		c := m.obtain(1)[0]
		m.startWaiting(c)
		require.NoError(s, s.client.Kill(s.ctx, m.id.App, ""))
		s.awaitState(m.id.App, protocol.YarnApplicationState_KILLED)
		var err error
		s.until("the refusal", func() bool { err = m.tryAsk(); return err != nil })
		s.refused(err, "ApplicationAttemptNotFoundException", "doesn't exist in ApplicationMasterService cache")
		s.refused(errorOf(m.tryRegister()), "InvalidApplicationMasterRequestException", "doesn't exist in cache")
		s.until("the token's end", func() bool { err = s.connect(m.id, m.token).tryAsk(); return !errors.Is(err, yarn.ErrAttemptNotFound) })
		s.refused(err, "InvalidToken", "not found in AMRMTokenSecretManager")
		assert.True(s, must(m.finish(&protocol.FinishApplicationMasterRequest{}))(s).GetIsUnregistered())
	},

	"a new attempt starts empty, and may not release the old one's containers": func(s *session) {
		p := s.newPuppet(false)
		first := p.attempt(1)
		first.register()
		c := first.obtain(1)[0]
		first.startWaiting(c)
		must(s.raw.FailApplicationAttempt(s.ctx, &protocol.FailApplicationAttemptRequest{ApplicationAttemptId: protocol.FromAttemptID(first.id)}))(s)

		second := p.attempt(2)
		assert.Empty(s, second.register().GetContainersFromPreviousAttempts())
		s.refused(errorOf(second.try(&protocol.AllocateRequest{Release: []*protocol.ContainerID{c.GetId()}})),
			"InvalidContainerReleaseException", "not belonging to this application attempt")
		first.awaitGone(c)
	},

	"kept containers pass to the next attempt if they were started": func(s *session) {
		p := s.newPuppet(true)
		first := p.attempt(1)
		first.register()
		first.ask(anywhere(9, 2))
		grants := first.take(2)
		running, unstarted := grants[0], grants[1]
		end := first.startWaiting(running)
		first.awaitHeartbeatOf(running)
		p.exit(1)

		second := p.attempt(2)
		second.register()
		require.Len(s, second.survivors, 1)
		survivor := second.survivors[0]
		assert.Equal(s, running.GetId().Value(), survivor.GetId().Value())
		assert.EqualValues(s, 9, survivor.GetAllocationRequestId())
		assert.Equal(s, protocol.ContainerState_C_RUNNING, must(second.status(survivor))(s).GetState())
		assert.EqualValues(s, -100, second.completion(unstarted).GetExitStatus())
		end()
		assert.EqualValues(s, 7, second.completion(survivor).GetExitStatus())
	},
}

// awaitHeartbeatOf waits until a container's node has reported to the
// ResourceManager, by running another container there to its completion.
func (m *master) awaitHeartbeatOf(c *protocol.Container) {
	m.Helper()
	for _, node := range m.nodes() {
		if node.GetNodeId().Value() == c.GetNodeId().Value() {
			m.ask(onlyOn(node, 1000, 1)...)
		}
	}
	probe := m.take(1)[0]
	m.start(probe, shell("true"))
	m.completion(probe)
}
