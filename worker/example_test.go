package worker_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"

	"github.com/yarnkit/yarnkit/worker"
)

// A worker whose tasks are commands.
func ExampleServe() {
	err := worker.Serve(context.Background(), worker.Options{}, func(ctx context.Context, args []string) ([]byte, error) {
		cmd := exec.CommandContext(ctx, args[0], args[1:]...)
		cmd.Stderr = os.Stderr // Its end then goes with a failure.
		return cmd.Output()
	})
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleJoin() {
	err := worker.Join(context.Background(), worker.Options{}, func(_ context.Context, me worker.Member) error {
		fmt.Println("rank", me.Rank, "sends to", me.Peers[(me.Rank+1)%len(me.Peers)])
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
}
