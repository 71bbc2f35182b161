package batch

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/worker"
)

// A gang's values pass through the staging folder, where a new attempt finds them too:
//
//	members/GANG/input
//	members/GANG/GENERATION/RANK

// RunGang runs a gang whose members call [Join], and returns their outputs by rank. The options need a Name.
func RunGang[In, Out any](ctx context.Context, c *Container, m *appmaster.Master, options appmaster.GangOptions, input In) ([]Out, error) {
	dir := path.Join(c.staging, "members", options.Name)
	if err := c.writeValue(ctx, path.Join(dir, "input"), input); err != nil {
		return nil, fmt.Errorf("the gang's input: %w", err)
	}
	if err := m.RunGang(ctx, options); err != nil {
		return nil, err
	}
	last := 0 // No generation starts after the one that has succeeded.
	err := c.ThroughOutage(ctx, "listing "+dir, func(ctx context.Context) error {
		entries, err := c.fsys.ReadDir(ctx, dir)
		for _, entry := range entries {
			generation, _ := strconv.Atoi(entry.Name)
			last = max(last, generation)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("the gang's outputs: %w", err)
	}
	outputs := make([]Out, options.Size)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for rank := range outputs {
		group.Go(func() error { return c.readValue(ctx, outputName(dir, last, rank), &outputs[rank]) })
	}
	if err := group.Wait(); err != nil {
		return nil, fmt.Errorf("the gang's outputs: %w", err)
	}
	return outputs, nil
}

// Join is [worker.Join] for a member of a gang that [RunGang] runs.
func Join[In, Out any](ctx context.Context, c *Container, s *Settings, work func(context.Context, worker.Member, In) (Out, error)) error {
	dir := path.Join(c.staging, "members", os.Getenv(workerlink.EnvGroup))
	return worker.Join(ctx, worker.Options{}, func(ctx context.Context, me worker.Member) error {
		var input In
		if err := c.readValue(ctx, path.Join(dir, "input"), &input); err != nil {
			return fmt.Errorf("the gang's input: %w", err)
		}
		limited := ctx
		if s.TaskTimeout > 0 {
			var cancel context.CancelFunc
			limited, cancel = context.WithTimeoutCause(ctx, s.TaskTimeout, fmt.Errorf("timed out after %v", s.TaskTimeout))
			defer cancel()
		}
		output, err := work(limited, me, input)
		if limited.Err() != nil && err == nil {
			err = context.Cause(limited) // Work that was cut short is no success.
		}
		if err != nil {
			return err
		}
		return c.writeValue(ctx, outputName(dir, me.Generation, me.Rank), output)
	})
}

func outputName(dir string, generation, rank int) string {
	return path.Join(dir, strconv.Itoa(generation), strconv.Itoa(rank))
}

func (c *Container) writeValue(ctx context.Context, name string, value any) error {
	data, err := workerlink.Encode(value)
	if err != nil {
		return err
	}
	return c.ThroughOutage(ctx, "writing "+name, func(ctx context.Context) error {
		return c.fsys.Create(ctx, name, bytes.NewReader(data), 0o600)
	})
}

func (c *Container) readValue(ctx context.Context, name string, value any) error {
	var data []byte
	err := c.ThroughOutage(ctx, "reading "+name, func(ctx context.Context) error {
		file, err := c.fsys.Open(ctx, name, 0, -1)
		if err != nil {
			return err
		}
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(file, workerlink.MaxValue))
		return err
	})
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}
