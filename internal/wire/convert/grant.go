package convert

import (
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// Container converts a grant.
func Container(m *protocol.Container) yarn.Container {
	return yarn.Container{
		ID:            m.GetId().Value(),
		Node:          m.GetNodeId().Value(),
		WebAddress:    m.GetNodeHttpAddress(),
		Resource:      m.GetResource().Value(),
		ExecutionType: ExecutionType(m.GetExecutionType()),
		Tags:          m.GetAllocationTags(),
		Version:       m.GetVersion(),
		Token:         m.GetContainerToken().Value(),
	}
}

// ContainerStatus converts a status from either daemon.
func ContainerStatus(m *protocol.ContainerStatus) yarn.ContainerStatus {
	status := yarn.ContainerStatus{
		ID:            m.GetContainerId().Value(),
		State:         yarn.ContainerState(m.GetState()),
		ExitCode:      int(m.GetExitStatus()),
		Resource:      m.GetCapability().Value(),
		ExecutionType: ExecutionType(m.GetExecutionType()),
	}
	if text := m.GetDiagnostics(); text != protocol.Default_ContainerStatus_Diagnostics {
		status.Diagnostics = text
	}
	if status.State == yarn.ContainerComplete {
		status.Cause = yarn.ExitCauseOf(status.ExitCode, status.Diagnostics)
	} else if m != nil && m.ContainerSubState != nil {
		status.Queued = m.GetContainerSubState() == protocol.ContainerSubState_CSS_SCHEDULED
	}
	return status
}

// ExecutionType converts from the wire, which counts from 1.
func ExecutionType(t protocol.ExecutionType) yarn.ExecutionType { return yarn.ExecutionType(t - 1) }

// FromExecutionType converts to the wire.
func FromExecutionType(t yarn.ExecutionType) *protocol.ExecutionType {
	return protocol.ExecutionType(t + 1).Enum()
}
