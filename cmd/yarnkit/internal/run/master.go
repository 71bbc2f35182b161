package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/internal/batch"
)

var errFailFast = errors.New("stopped at the first failure")

// A leader is one attempt of the ApplicationMaster.
type leader struct {
	*Plan
	container *batch.Container
	master    *appmaster.Master
	ledger    *batch.Ledger
}

func (l *leader) lead(ctx context.Context) (err error) {
	if l.ledger, err = l.container.NewLedger(ctx); err != nil {
		return err
	}
	if l.Gang {
		err = l.runGang(ctx)
	} else if err = l.runPool(ctx); err != nil && ctx.Err() == nil {
		err = errors.Join(err, l.addUnfinished())
	}
	return errors.Join(err, l.ledger.Finish(l.master, 0))
}

func (l *leader) runGang(ctx context.Context) error {
	options := l.Settings.Gang(l.container, l.master, memberRole, cmp.Or(l.Count, 1))
	options.Name = "gang"
	outputs, err := batch.RunGang[struct{}, batch.Output](ctx, l.container, l.master, options, struct{}{})
	for rank, output := range outputs {
		if err := l.ledger.Add(batch.Outcome{Unit: l.unit(), Number: rank, Output: output}); err != nil {
			return err
		}
	}
	return err
}

func (l *leader) runPool(ctx context.Context) error {
	total, failed := 0, 0
	// With the whole list in the pool, progress is a share of all lines. A very long one is fed in parts.
	const backlog = 100_000
	options := l.Pool(l.container, l.master, workerRole)
	options.MaxWorkers, options.Backlog, options.Launch.Files = l.Count, backlog, batch.Without(options.Launch.Files, listFile)
	pool, err := appmaster.NewPool[task, batch.Output](ctx, l.master, options)
	if err != nil {
		return err
	}
	err = pool.Feed(func(_ context.Context, add func(task) (appmaster.TaskID, error)) error {
		return l.eachTask(func(t task) error {
			_, err := add(t)
			return err
		})
	})
	if err != nil {
		return err
	}
	verdict := pool.Run(ctx, func(r appmaster.Result[task, batch.Output]) error {
		if total++; r.Err == nil {
			return l.ledger.Add(batch.Outcome{Unit: l.unit(), Number: r.Input.Number, Output: r.Output})
		}
		failed++
		err := l.ledger.Add(batch.Outcome{Unit: l.unit(), Number: r.Input.Number, Failure: describe(r.Err), Line: []byte(r.Input.line())})
		if err == nil && l.FailFast {
			return errFailFast
		}
		return err
	})
	if verdict == nil && failed > 0 {
		return fmt.Errorf("%d of %d %ss did not succeed", failed, total, l.unit())
	}
	return verdict
}

// addUnfinished lets the file of failed lines hold all that is left to do.
func (l *leader) addUnfinished() error {
	return l.eachTask(func(t task) error {
		if l.ledger.Has(t.Number) {
			return nil
		}
		return l.ledger.Add(batch.Outcome{Unit: l.unit(), Number: t.Number, Unfinished: true, Line: []byte(t.line())})
	})
}

func (l *leader) unit() string {
	if l.Each != "" {
		return "line"
	}
	return "rank"
}

func (l *leader) eachTask(use func(task) error) error {
	if l.Each == "" {
		for rank := range cmp.Or(l.Count, 1) {
			if err := use(task{Number: rank}); err != nil {
				return err
			}
		}
		return nil
	}
	list, err := os.Open(listFile)
	if err != nil {
		return err
	}
	defer list.Close()
	return readList(list, use)
}

// describe leaves out the container's standard error, which other tasks have written to as well.
// The error has the task's own.
func describe(err error) string {
	f, ok := errors.AsType[*appmaster.FailedError](err)
	switch {
	case !ok:
		return "failed: " + err.Error()
	case f.Tries > 1:
		return fmt.Sprintf("failed %d times, last on %s: %v", f.Tries, f.Container.Node.Host, f.Err)
	}
	return fmt.Sprintf("failed on %s: %v", f.Container.Node.Host, f.Err)
}
