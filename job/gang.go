package job

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/yarnkit/yarnkit/internal/batch"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/worker"
	"github.com/yarnkit/yarnkit/yarn"
)

// A Gang is a function that runs in several containers at once, each of which knows the others'
// addresses. Its input and outputs travel like those of a [Task].
type Gang[In, Out any] struct {
	// The amounts in Resource that are not zero override the flags for this gang.
	Resource yarn.Resource

	name string
	do   func(context.Context, worker.Member, In) (Out, error)
}

// NewGang returns a gang, which must be given to [Main]. Its name is like a task's.
func NewGang[In, Out any](name string, do func(context.Context, worker.Member, In) (Out, error)) *Gang[In, Out] {
	return &Gang[In, Out]{name: name, do: do}
}

// Run starts size members together, gives each the input, and returns their outputs by rank. If one
// member fails, all are stopped and started again; the outputs are those of one start.
func (g *Gang[In, Out]) Run(ctx context.Context, j *Job, size int, input In) ([]Out, error) {
	options := j.plan.Gang(j.container, j.Master, roleOf(g), size)
	options.Resource = options.Resource.Override(g.Resource)
	// A new attempt knows a finished gang by its name, which must therefore tell different work apart.
	encoded, err := workerlink.Encode(input)
	if err != nil {
		return nil, fmt.Errorf("the gang's input cannot be sent: %w", err)
	}
	sum := sha256.Sum256(fmt.Appendf(encoded, "\n%d", size))
	if options.Name, err = j.groupName(g, fmt.Sprintf(".%x", sum[:8])); err != nil {
		return nil, err
	}
	return batch.RunGang[In, Out](ctx, j.container, j.Master, options, input)
}

func (g *Gang[In, Out]) workName() string { return g.name }

func (g *Gang[In, Out]) serve(ctx context.Context, j *Job) error {
	return batch.Join(ctx, j.container, &j.plan.Settings, g.do)
}
