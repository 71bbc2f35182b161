// Package job holds what the submitter tells the ApplicationMaster.
package job

import (
	"encoding/json"
	"log/slog"
	"os"

	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// MasterArg is the argument with which YARN starts this program as the ApplicationMaster.
	MasterArg = "-application_master"
	// Variable is the environment variable in which the ApplicationMaster finds its job.
	Variable = "DISTRIBUTEDSHELL_JOB"
	// IndexVariable tells each container which one it is, counting from 1.
	IndexVariable = "YARN_SHELL_ID"
)

// A Job is what the submitter asks of the ApplicationMaster.
type Job struct {
	Count    int
	Launch   yarn.Launch
	Files    []string // the staged files that containers get
	Size     yarn.Resource
	Priority int32
	LogLevel slog.Level

	Placement Placement
	// Resumable makes each attempt leave a journal for the next.
	Resumable bool
}

// Environment returns the job as the ApplicationMaster's environment. A staged
// file would hold more, but the node would take time to fetch it.
func (j Job) Environment() (map[string]string, error) {
	text, err := json.Marshal(j)
	return map[string]string{Variable: string(text)}, err
}

// Load returns the job inside the ApplicationMaster.
func Load() (j Job, err error) {
	err = json.Unmarshal([]byte(os.Getenv(Variable)), &j)
	return j, err
}
