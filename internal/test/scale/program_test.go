//go:build linux && !race

package scale

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/worker"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func TestMain(m *testing.M) {
	yarntest.StandIn(program)
	m.Run()
}

// A workload feeds a pool the numbers below Tasks. A second attempt feeds them in another order.
type workload struct {
	Tasks, Workers int
	// Each result is its input, followed by ResultSize bytes.
	ResultSize int
	// Stall is how long the handler takes for the first result of the first attempt.
	Stall time.Duration
	// Dir is where each attempt leaves its cost.
	Dir string
}

// A cost is what one attempt took, from NewPool until Run had returned.
type cost struct {
	Time   time.Duration
	PeakMB float64
}

// measure runs a workload twice in one application.
func measure(t testing.TB, w workload) (first, second cost) {
	cluster := yarntest.Start(t, yarntest.Options{Nodes: []yarntest.Node{{Resource: yarn.Resource{MemoryMB: 100 << 10}}}})
	rm, err := client.New(cluster.Config(), client.Options{})
	require.NoError(t, err)
	defer rm.Close()
	w.Dir = t.TempDir()
	argument, err := json.Marshal(w)
	require.NoError(t, err)
	app, err := appsubmit.Submit(t.Context(), rm, appsubmit.Spec{Master: appsubmit.Master{Executable: appsubmit.Self, Args: []string{"master", string(argument)}}})
	require.NoError(t, err)
	_, err = app.Wait(t.Context())
	require.NoError(t, err)
	for name, c := range map[string]*cost{"1": &first, "2": &second} {
		data, err := os.ReadFile(filepath.Join(w.Dir, name))
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(data, c))
	}
	return first, second
}

func program() {
	var w workload
	err := json.Unmarshal([]byte(os.Args[2]), &w)
	switch ctx := context.Background(); {
	case err != nil:
	case os.Args[1] == "master":
		err = appmaster.Run(ctx, appmaster.Options{}, w.lead)
	default:
		err = worker.Serve(ctx, worker.Options{}, func(_ context.Context, n int) (string, error) { return w.result(n), nil })
	}
	if err != nil {
		log.Fatal(err)
	}
}

func (w workload) result(n int) string { return strconv.Itoa(n) + strings.Repeat("x", w.ResultSize) }

// lead crashes at the end of the first attempt.
func (w workload) lead(ctx context.Context, m *appmaster.Master) error {
	start := time.Now()
	if err := w.runPool(ctx, m); err != nil {
		return err
	}
	c := cost{Time: time.Since(start)}
	status, err := os.ReadFile("/proc/self/status")
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, scanErr := fmt.Sscan(peak, &c.PeakMB)
	c.PeakMB /= 1024
	data, encodeErr := json.Marshal(c)
	err = errors.Join(err, scanErr, encodeErr, os.WriteFile(filepath.Join(w.Dir, fmt.Sprint(m.Attempt().Seq)), data, 0o600))
	if err == nil && m.Attempt().Seq == 1 {
		os.Exit(1)
	}
	return err
}

func (w workload) runPool(ctx context.Context, m *appmaster.Master) error {
	resuming, step := m.Attempt().Seq > 1, 1
	if resuming {
		step = 7919 // A prime, so that every number still comes once.
	}
	pool, err := appmaster.NewPool[int, string](ctx, m, appmaster.PoolOptions{MaxWorkers: w.Workers, Launch: m.Self("worker", os.Args[2])})
	if err != nil {
		return err
	}
	err = pool.Feed(func(_ context.Context, add func(int) (appmaster.TaskID, error)) (err error) {
		for n := 0; n < w.Tasks && err == nil; n++ {
			_, err = add(n * step % w.Tasks)
		}
		return err
	})
	if err != nil {
		return err
	}
	sum, stall := 0, w.Stall
	err = pool.Run(ctx, func(r appmaster.Result[int, string]) error {
		number := strings.TrimRight(r.Output[:min(len(r.Output), 10)], "x")
		if r.Err != nil || r.Replayed != resuming || number != strconv.Itoa(r.Input) || len(r.Output) != len(number)+w.ResultSize {
			return fmt.Errorf("task %d has the result %.20q and the error %w; replayed: %v", r.Input, r.Output, r.Err, r.Replayed)
		}
		if sum += r.Input; !resuming {
			time.Sleep(stall)
			stall = 0
		}
		return nil
	})
	if want := w.Tasks * (w.Tasks - 1) / 2; err == nil && sum != want {
		err = fmt.Errorf("the inputs add up to %d, not %d", sum, want)
	}
	return err
}
