package worker_test

import (
	"context"
	"errors"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/yarnkit/yarnkit/worker"
)

func TestAWorkerThatCannotConnectSoonSaysWhy(t *testing.T) {
	for cause, dial := range map[string]func(context.Context) error{
		"connection refused": func(context.Context) error { return errors.New("connection refused") },
		"deadline exceeded":  func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() },
	} {
		err := runTask(t, 1, func(ctx context.Context, options worker.Options) error {
			options.Dial = func(ctx context.Context, _, _ string) (net.Conn, error) { return nil, dial(ctx) }
			start := time.Now()
			defer func() { assert.Less(t, time.Since(start), 90*time.Second) }()
			return worker.Serve(ctx, options, func(context.Context, int) (int, error) { return 0, nil })
		})
		assert.Regexp(t, `could not connect to the ApplicationMaster at localhost:\d+ within 1m0s .*`+cause, err)
	}
}
