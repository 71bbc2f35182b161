package yarn

// FinalStatus is an ApplicationMaster's verdict on its application. The numbers are Hadoop's own.
type FinalStatus int32

// The verdicts. An application has none until it ends.
const (
	FinalUndefined FinalStatus = iota
	FinalSucceeded
	FinalFailed
	FinalKilled
	FinalEnded
)

var finalStatusNames = []string{"UNDEFINED", "SUCCEEDED", "FAILED", "KILLED", "ENDED"}

// String returns Hadoop's name for the status.
func (s FinalStatus) String() string { return enumName(s, finalStatusNames...) }

// MarshalText writes the name.
func (s FinalStatus) MarshalText() ([]byte, error) { return []byte(s.String()), nil }
