package main

import (
	"fmt"
	"strings"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// maxLosses is how many of a task's containers are replaced before it counts as failed.
	maxLosses = 10
	// maxListed is how many failures the verdict describes.
	maxListed = 5
)

// A task is one run of the command, however many containers that takes.
type task struct {
	Number    int
	Container yarn.ContainerID `json:",omitzero"` // the latest
	Host      string           `json:",omitzero"`
	Losses    int              `json:",omitzero"`
	Done      bool             `json:",omitzero"`
	Failure   string           `json:",omitzero"`

	request *amrmclient.Request
}

func newTasks(count int) []*task {
	tasks := make([]*task, count)
	for i := range tasks {
		tasks[i] = &task{Number: i + 1}
	}
	return tasks
}

// settle records the end of the task's last container.
func (t *task) settle(status yarn.ContainerStatus) {
	t.Done = true
	if status.Succeeded() {
		return
	}
	t.Failure = status.Summary()
	// A process says what went wrong on its stderr. For the rest, only YARN knows.
	if words := strings.Fields(status.Diagnostics); status.Cause != yarn.ExitFailed && len(words) > 0 {
		t.Failure += fmt.Sprintf(" (%.300s)", strings.Join(words, " "))
	}
}

// verdict judges the application by its tasks, which are all done.
func verdict(tasks []*task) amrmclient.Result {
	var failures int
	var list strings.Builder
	for _, t := range tasks {
		if t.Failure == "" {
			continue
		}
		if failures++; failures <= maxListed {
			fmt.Fprintf(&list, "\nnumber %d, %v on %s, %s", t.Number, t.Container, t.Host, t.Failure)
		}
	}
	if failures == 0 {
		return amrmclient.Result{Status: yarn.FinalSucceeded}
	}
	if failures > maxListed {
		fmt.Fprintf(&list, "\nand %d more", failures-maxListed)
	}
	return amrmclient.Result{
		Status:      yarn.FinalFailed,
		Diagnostics: fmt.Sprintf("%d of %d containers failed%s", failures, len(tasks), &list),
	}
}
