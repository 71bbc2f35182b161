package main

import (
	"encoding/json"
	"log/slog"
	"os"

	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// jobVariable is where the ApplicationMaster finds its job.
	jobVariable = "DISTRIBUTEDSHELL_JOB"
	// indexVariable tells each container which one it is, counting from 1.
	indexVariable = "YARN_SHELL_ID"
)

// A job is what the submitter asks of the ApplicationMaster.
type job struct {
	Count    int
	Launch   yarn.Launch
	Files    []string // the staged files that containers get
	Size     yarn.Resource
	Priority int32
	LogLevel slog.Level

	Placement placement
	// Resumable has each attempt leave a journal for the next.
	Resumable bool
}

// environment returns the job as the ApplicationMaster's environment. A staged
// file would hold more, but the node would take time to fetch it.
func (j job) environment() (map[string]string, error) {
	text, err := json.Marshal(j)
	return map[string]string{jobVariable: string(text)}, err
}

func loadJob() (j job, err error) {
	err = json.Unmarshal([]byte(os.Getenv(jobVariable)), &j)
	return j, err
}
