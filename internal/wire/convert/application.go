package convert

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// ExpiryLayout is the one form of ISO 8601 that the ResourceManager reads and writes.
const ExpiryLayout = "2006-01-02T15:04:05.000-0700"

// ApplicationReport converts a report. It leaves out the token of an unmanaged ApplicationMaster.
func ApplicationReport(m *protocol.ApplicationReport) yarn.ApplicationReport {
	report := yarn.ApplicationReport{
		ID:                  m.GetApplicationId().Value(),
		Name:                m.GetName(),
		Type:                m.GetApplicationType(),
		User:                m.GetUser(),
		Queue:               m.GetQueue(),
		Priority:            m.GetPriority().GetPriority(),
		Tags:                slices.Sorted(slices.Values(m.GetApplicationTags())),
		State:               enum[yarn.AppState](m.YarnApplicationState),
		FinalStatus:         enum[yarn.FinalStatus](m.FinalApplicationStatus),
		Diagnostics:         text(m.GetDiagnostics()),
		Progress:            fraction(m.GetProgress()),
		Unmanaged:           m.GetUnmanagedApplication(),
		Host:                text(m.GetHost()),
		RPCPort:             int(max(0, m.GetRpcPort())),
		TrackingURL:         text(m.GetTrackingUrl()),
		OriginalTrackingURL: text(m.GetOriginalTrackingUrl()),
		Partition:           shownPartition(m.GetAppNodeLabelExpression()),
		MasterPartition:     shownPartition(m.GetAmNodeLabelExpression()),
		Submitted:           instant(m.GetStartTime()),
		Launched:            instant(m.GetLaunchTime()),
		Finished:            instant(m.GetFinishTime()),
		Expires:             expiry(m.GetAppTimeouts()),
		Usage:               usage(m.GetAppResourceUsage()),
		LogStatus:           enum[yarn.LogStatus](m.LogAggregationStatus),
	}
	if attempt := m.GetCurrentApplicationAttemptId().Value(); attempt.Seq > 0 {
		report.Attempt = attempt
	}
	if m.ClientToAmToken != nil {
		report.ClientToken = m.ClientToAmToken.Value()
	}
	return report
}

// enum keeps an absent value at zero, where a getter would give the enum's first value.
func enum[To, From ~int32](value *From) To {
	if value == nil {
		return 0
	}
	return To(*value)
}

// fraction clears the -1 that stands for "none", and what Java gets from dividing by an empty
// queue, which JSON could not carry.
func fraction(f float32) float32 {
	if f > 0 && f <= math.MaxFloat32 {
		return f
	}
	return 0
}

// shownPartition reads the text that a report holds in place of a label. That of the default
// partition is the value of [yarn.DefaultPartition].
func shownPartition(shown string) yarn.Partition {
	if shown == "<Not set>" {
		return ""
	}
	return yarn.Partition(shown)
}

func expiry(timeouts []*protocol.AppTimeoutsMap) time.Time {
	for _, entry := range timeouts {
		// "UNLIMITED" does not parse.
		at, err := time.Parse(ExpiryLayout, entry.GetApplicationTimeout().GetExpireTime())
		if err == nil && entry.GetApplicationTimeoutType() == protocol.ApplicationTimeoutType_APP_TIMEOUT_LIFETIME {
			return instant(at.UnixMilli())
		}
	}
	return time.Time{}
}

func usage(m *protocol.ApplicationResourceUsageReport) yarn.Usage {
	return yarn.Usage{
		Containers:         int(max(0, m.GetNumUsedContainers())),
		Used:               m.GetUsedResources().Value().Max(yarn.Resource{}),
		Reserved:           m.GetReservedResources().Value().Max(yarn.Resource{}),
		ReservedContainers: int(max(0, m.GetNumReservedContainers())),
		QueueFraction:      fraction(m.GetQueueUsagePercentage() / 100),
		ClusterFraction:    fraction(m.GetClusterUsagePercentage() / 100),
		Seconds:            seconds(m.GetMemorySeconds(), m.GetVcoreSeconds(), m.GetApplicationResourceUsageMap()),
		PreemptedSeconds: seconds(m.GetPreemptedMemorySeconds(), m.GetPreemptedVcoreSeconds(),
			m.GetApplicationPreemptedResourceUsageMap()),
	}
}

func seconds(memory, vcores int64, byType []*protocol.StringLongMap) yarn.Resource {
	total := amounts(memory, vcores)
	for _, entry := range byType {
		total = total.With(entry.GetKey(), entry.GetValue())
	}
	return total.Max(yarn.Resource{})
}

// AttemptReport converts a report.
func AttemptReport(m *protocol.ApplicationAttemptReport) yarn.AttemptReport {
	return yarn.AttemptReport{
		ID:                  m.GetApplicationAttemptId().Value(),
		State:               enum[yarn.AttemptState](m.YarnApplicationAttemptState),
		Diagnostics:         text(m.GetDiagnostics()),
		Master:              m.GetAmContainerId().Value(),
		Host:                text(m.GetHost()),
		RPCPort:             int(max(0, m.GetRpcPort())),
		TrackingURL:         text(m.GetTrackingUrl()),
		OriginalTrackingURL: text(m.GetOriginalTrackingUrl()),
		Started:             instant(m.GetStartTime()),
		Finished:            instant(m.GetFinishTime()),
	}
}

// ContainerReport converts a report.
func ContainerReport(m *protocol.ContainerReport) yarn.ContainerReport {
	report := yarn.ContainerReport{
		ID:          m.GetContainerId().Value(),
		Node:        m.GetNodeId().Value(),
		WebAddress:  m.GetNodeHttpAddress(),
		LogURL:      m.GetLogUrl(),
		Resource:    m.GetResource().Value(),
		Priority:    m.GetPriority().GetPriority(),
		State:       enum[yarn.ContainerState](m.ContainerState),
		Diagnostics: text(m.GetDiagnosticsInfo()),
		Created:     instant(m.GetCreationTime()),
	}
	// This report alone puts a scheme before the address.
	if _, address, found := strings.Cut(report.WebAddress, "://"); found {
		report.WebAddress = address
	}
	if m.GetExecutionType() == protocol.ExecutionType_OPPORTUNISTIC {
		report.ExecutionType = yarn.ExecutionOpportunistic
	}
	return report
}
