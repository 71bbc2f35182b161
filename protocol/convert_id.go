package protocol

import "github.com/yarnkit/yarnkit/yarn"

// A container's epoch sits above this many bits of sequence number.
const containerSeqBits = 40

// FromApplicationID returns the message for id.
func FromApplicationID(id yarn.ApplicationID) *ApplicationID {
	return &ApplicationID{Id: &id.Seq, ClusterTimestamp: &id.Cluster}
}

// Value returns the id, which is zero for a nil message.
func (m *ApplicationID) Value() yarn.ApplicationID {
	return yarn.ApplicationID{Cluster: m.GetClusterTimestamp(), Seq: m.GetId()}
}

// FromAttemptID returns the message for id.
func FromAttemptID(id yarn.AttemptID) *ApplicationAttemptID {
	return &ApplicationAttemptID{ApplicationId: FromApplicationID(id.App), AttemptId: &id.Seq}
}

// Value returns the id, which is zero for a nil message.
func (m *ApplicationAttemptID) Value() yarn.AttemptID {
	return yarn.AttemptID{App: m.GetApplicationId().Value(), Seq: m.GetAttemptId()}
}

// FromContainerID returns the message for id.
func FromContainerID(id yarn.ContainerID) *ContainerID {
	return &ContainerID{AppAttemptId: FromAttemptID(id.Attempt), Id: new(int64(id.Epoch)<<containerSeqBits | id.Seq)}
}

// Value returns the id, which is zero for a nil message.
func (m *ContainerID) Value() yarn.ContainerID {
	return yarn.ContainerID{
		Attempt: m.GetAppAttemptId().Value(),
		Epoch:   int32(m.GetId() >> containerSeqBits),
		Seq:     m.GetId() & (1<<containerSeqBits - 1),
	}
}

// FromNodeID returns the message for id.
func FromNodeID(id yarn.NodeID) *NodeID {
	return &NodeID{Host: &id.Host, Port: new(int32(id.Port))}
}

// Value returns the id, which is zero for a nil message.
func (m *NodeID) Value() yarn.NodeID {
	return yarn.NodeID{Host: m.GetHost(), Port: int(m.GetPort())}
}
