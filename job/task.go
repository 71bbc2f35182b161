package job

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/worker"
	"github.com/yarnkit/yarnkit/yarn"
)

// A Task is a function that runs on a pool of workers, once for each input.
//
// Inputs and outputs travel as encoding/json writes them, so only exported fields arrive, and
// strings must be UTF-8. Each may have up to 16 MiB in that form. A call that fails is tried again,
// as is one whose worker is lost, so it must be safe to repeat.
type Task[In, Out any] struct {
	// Workers, and the amounts in Resource that are not zero, override the flags for this task.
	Workers  int
	Resource yarn.Resource

	name string
	do   func(context.Context, In) (Out, error)
}

// NewTask returns a task, which must be given to [Main]. Its name has up to 40 letters, digits,
// hyphens and underscores.
func NewTask[In, Out any](name string, do func(context.Context, In) (Out, error)) *Task[In, Out] {
	return &Task[In, Out]{name: name, do: do}
}

// MapSlice runs the task for each input, and returns the outputs in the same order. It fails as
// soon as one input is out of tries, with an [*appmaster.FailedError].
func (t *Task[In, Out]) MapSlice(ctx context.Context, j *Job, inputs []In) ([]Out, error) {
	outputs := make([]Out, len(inputs))
	err := t.Run(ctx, j, slices.Values(inputs), func(r appmaster.Result[In, Out]) error {
		outputs[r.ID-1] = r.Output
		return r.Err
	})
	if err != nil {
		return nil, err
	}
	return outputs, nil
}

// Map is like [Task.MapSlice] for inputs or outputs that are too many to hold. It calls handle on
// the caller's goroutine with each output as it comes, in any order, and stops at its first error.
// Inputs are read on another goroutine, only as fast as they are needed.
func (t *Task[In, Out]) Map(ctx context.Context, j *Job, inputs iter.Seq[In], handle func(In, Out) error) error {
	return t.Run(ctx, j, inputs, func(r appmaster.Result[In, Out]) error {
		if r.Err != nil {
			return r.Err
		}
		return handle(r.Input, r.Output)
	})
}

// Run is like [Task.Map], but also hands over the inputs that are out of tries, and goes on unless
// handle returns an error. A result's ID is the place of its input, counted from 1.
//
// Each call starts workers of its own, and gives them back before it returns.
func (t *Task[In, Out]) Run(ctx context.Context, j *Job, inputs iter.Seq[In], handle func(appmaster.Result[In, Out]) error) (err error) {
	options := j.plan.Pool(j.container, j.Master, roleOf(t))
	options.MaxWorkers, options.Resource = cmp.Or(t.Workers, j.plan.Workers), options.Resource.Override(t.Resource)
	if options.Name, err = j.groupName(t, ""); err != nil {
		return err
	}
	pool, err := appmaster.NewPool[In, Out](ctx, j.Master, options)
	if err != nil {
		return err
	}
	err = pool.Feed(func(_ context.Context, add func(In) (appmaster.TaskID, error)) error {
		for input := range inputs {
			if _, err := add(input); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return pool.Run(ctx, handle)
}

func (t *Task[In, Out]) workName() string { return t.name }

func (t *Task[In, Out]) serve(ctx context.Context, _ *Job) error {
	return worker.Serve(ctx, worker.Options{}, t.do)
}
