package main

import (
	"encoding/json"
	"log/slog"
	"os"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// jobFile is the name under which the ApplicationMaster finds its job.
	jobFile = "distributedshell.json"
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

// file returns the job as a file to stage.
func (j job) file() (appsubmit.File, error) {
	content, err := json.Marshal(j)
	return appsubmit.File{Name: jobFile, Content: content}, err
}

// loadJob reads the staged job from the container's working directory.
func loadJob() (j job, err error) {
	content, err := os.ReadFile(jobFile)
	if err != nil {
		return j, err
	}
	err = json.Unmarshal(content, &j)
	return j, err
}
