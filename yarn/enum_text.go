package yarn

// Each of these types reads back what it writes: a name, or the number of a value that has none.

// UnmarshalText reads what [AppState.MarshalText] writes.
func (s *AppState) UnmarshalText(text []byte) error { return setEnum(s, text, appStateNames) }

// UnmarshalJSON reads that text as a string, or a bare number.
func (s *AppState) UnmarshalJSON(data []byte) error { return setEnumJSON(s, data, appStateNames) }

// UnmarshalText reads what [LogStatus.MarshalText] writes.
func (s *LogStatus) UnmarshalText(text []byte) error { return setEnum(s, text, logStatusNames) }

// UnmarshalJSON reads that text as a string, or a bare number.
func (s *LogStatus) UnmarshalJSON(data []byte) error { return setEnumJSON(s, data, logStatusNames) }

// UnmarshalText reads what [AttemptState.MarshalText] writes.
func (s *AttemptState) UnmarshalText(text []byte) error { return setEnum(s, text, attemptStateNames) }

// UnmarshalJSON reads that text as a string, or a bare number.
func (s *AttemptState) UnmarshalJSON(data []byte) error {
	return setEnumJSON(s, data, attemptStateNames)
}

// UnmarshalText reads what [ExecutionType.MarshalText] writes.
func (t *ExecutionType) UnmarshalText(text []byte) error { return setEnum(t, text, executionTypeNames) }

// UnmarshalJSON reads that text as a string, or a bare number.
func (t *ExecutionType) UnmarshalJSON(data []byte) error {
	return setEnumJSON(t, data, executionTypeNames)
}

// UnmarshalText reads what [ContainerState.MarshalText] writes.
func (s *ContainerState) UnmarshalText(text []byte) error {
	return setEnum(s, text, containerStateNames)
}

// UnmarshalJSON reads that text as a string, or a bare number.
func (s *ContainerState) UnmarshalJSON(data []byte) error {
	return setEnumJSON(s, data, containerStateNames)
}

// UnmarshalText reads what [ExitCause.MarshalText] writes.
func (c *ExitCause) UnmarshalText(text []byte) error { return setEnum(c, text, exitCauseNames) }

// UnmarshalJSON reads that text as a string, or a bare number.
func (c *ExitCause) UnmarshalJSON(data []byte) error { return setEnumJSON(c, data, exitCauseNames) }

// UnmarshalText reads what [FinalStatus.MarshalText] writes.
func (s *FinalStatus) UnmarshalText(text []byte) error { return setEnum(s, text, finalStatusNames) }

// UnmarshalJSON reads that text as a string, or a bare number.
func (s *FinalStatus) UnmarshalJSON(data []byte) error { return setEnumJSON(s, data, finalStatusNames) }

// UnmarshalText reads what [NodeState.MarshalText] writes.
func (s *NodeState) UnmarshalText(text []byte) error { return setEnum(s, text, nodeStateNames) }

// UnmarshalJSON reads that text as a string, or a bare number.
func (s *NodeState) UnmarshalJSON(data []byte) error { return setEnumJSON(s, data, nodeStateNames) }

// UnmarshalText reads what [QueueState.MarshalText] writes.
func (s *QueueState) UnmarshalText(text []byte) error { return setEnum(s, text, queueStateNames) }

// UnmarshalJSON reads that text as a string, or a bare number.
func (s *QueueState) UnmarshalJSON(data []byte) error { return setEnumJSON(s, data, queueStateNames) }
