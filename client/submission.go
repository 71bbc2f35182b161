package client

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/internal/wire/launch"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	defaultQueue = "default"
	// A smaller Go process can trip a NodeManager's check of virtual memory.
	defaultMasterMemoryMB = 1024
	// The ResourceManager cuts a longer type short, after which a filter on it finds nothing.
	maxTypeLength = 20
)

// submissionMessage encodes all of sc but its id. A field at its zero value is left out, since for
// many of them Hadoop tells absent from empty.
func submissionMessage(sc yarn.SubmissionContext) (*protocol.ApplicationSubmissionContext, error) {
	if err := checkRanges(sc); err != nil {
		return nil, fmt.Errorf("%w: %w", yarn.ErrInvalidRequest, err)
	}
	master, err := masterLaunch(sc)
	if err != nil {
		return nil, fmt.Errorf("the ApplicationMaster's launch: %w", err)
	}
	message := &protocol.ApplicationSubmissionContext{
		ApplicationName:                         unlessZero(sc.Name),
		ApplicationType:                         unlessZero(sc.Type),
		ApplicationTags:                         convert.Each(sc.Tags, strings.ToLower),
		Queue:                                   &sc.Queue,
		NodeLabelExpression:                     labelExpression(sc.Partition),
		AmContainerSpec:                         master,
		UnmanagedAm:                             &sc.Unmanaged,
		CancelTokensWhenComplete:                new(!sc.KeepTokens),
		MaxAppAttempts:                          unlessZero(int32(min(sc.MaxAttempts, math.MaxInt32))),
		AttemptFailuresValidityInterval:         unlessZero(unitsIn(sc.AttemptWindow, time.Millisecond)),
		KeepContainersAcrossApplicationAttempts: &sc.KeepContainers,
		LogAggregationContext:                   logAggregationMessage(sc.Logs),
	}
	if !sc.Unmanaged {
		request := masterRequest(sc)
		message.Resource = request.Capability
		message.AmContainerResourceRequest = []*protocol.ResourceRequest{request}
	}
	if sc.Priority != 0 {
		message.Priority = &protocol.Priority{Priority: &sc.Priority}
	}
	if sc.Reservation != (yarn.ReservationID{}) {
		message.ReservationId = reservationIDMessage(sc.Reservation)
	}
	if sc.Lifetime > 0 {
		message.ApplicationTimeouts = []*protocol.ApplicationTimeoutMap{{
			ApplicationTimeoutType: protocol.ApplicationTimeoutType_APP_TIMEOUT_LIFETIME.Enum(),
			Timeout:                new(unitsIn(sc.Lifetime, time.Second)),
		}}
	}
	for _, key := range slices.Sorted(maps.Keys(sc.SchedulingProperties)) {
		message.ApplicationSchedulingProperties = append(message.ApplicationSchedulingProperties,
			&protocol.StringStringMap{Key: &key, Value: new(sc.SchedulingProperties[key])})
	}
	return message, nil
}

func checkRanges(sc yarn.SubmissionContext) error {
	switch {
	case utf8.RuneCountInString(sc.Type) > maxTypeLength:
		return fmt.Errorf("the application type %.100q is longer than %d characters", sc.Type, maxTypeLength)
	case sc.MaxAttempts < 0:
		return fmt.Errorf("MaxAttempts is negative: %d", sc.MaxAttempts)
	case sc.AttemptWindow < 0:
		return fmt.Errorf("AttemptWindow is negative: %s", sc.AttemptWindow)
	case sc.Lifetime < 0:
		return fmt.Errorf("the Lifetime is negative: %s", sc.Lifetime)
	case !(yarn.Resource{}).FitsIn(sc.MasterResource):
		return fmt.Errorf("MasterResource has a negative amount: %s", sc.MasterResource)
	}
	return nil
}

func masterLaunch(sc yarn.SubmissionContext) (*protocol.ContainerLaunchContext, error) {
	if !sc.Unmanaged {
		return launch.Context(sc.Master, sc.TokenFile.Reveal())
	}
	return launch.Unmanaged(sc.Master.Access, sc.TokenFile.Reveal()), nil
}

func masterRequest(sc yarn.SubmissionContext) *protocol.ResourceRequest {
	size := yarn.Resource{MemoryMB: defaultMasterMemoryMB, VCores: 1}.Override(sc.MasterResource)
	return &protocol.ResourceRequest{
		Priority:            &protocol.Priority{Priority: new(int32(0))},
		ResourceName:        new("*"),
		Capability:          protocol.FromResource(size),
		NumContainers:       new(int32(1)),
		NodeLabelExpression: labelExpression(sc.MasterPartition),
	}
}

func logAggregationMessage(logs yarn.LogAggregation) *protocol.LogAggregationContext {
	if logs == (yarn.LogAggregation{}) {
		return nil
	}
	return &protocol.LogAggregationContext{
		IncludePattern:           unlessZero(logs.Include),
		ExcludePattern:           unlessZero(logs.Exclude),
		RolledLogsIncludePattern: unlessZero(logs.RollingInclude),
		// Left out, this one excludes every file.
		RolledLogsExcludePattern:       rollingExclude(logs),
		LogAggregationPolicyClassName:  unlessZero(logs.Policy),
		LogAggregationPolicyParameters: unlessZero(logs.PolicyParameters),
	}
}

// rollingExclude stays absent without a RollingInclude, since to a NodeManager an empty include
// pattern picks every file.
func rollingExclude(logs yarn.LogAggregation) *string {
	if logs.RollingInclude == "" {
		return nil
	}
	return &logs.RollingExclude
}

func labelExpression(p yarn.Partition) *string {
	if p == "" {
		return nil
	}
	return new(p.Label())
}

// unitsIn rounds up, so that a short duration does not become "no limit".
func unitsIn(d, unit time.Duration) int64 {
	if d%unit > 0 {
		return int64(d/unit) + 1
	}
	return int64(d / unit)
}

func unlessZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
