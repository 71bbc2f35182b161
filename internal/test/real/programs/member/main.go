// Member is a gang member that does nothing but join.
package main

import (
	"context"
	"log"

	"github.com/yarnkit/yarnkit/worker"
)

func main() {
	if err := worker.Join(context.Background(), worker.Options{}, func(context.Context, worker.Member) error { return nil }); err != nil {
		log.Fatal(err)
	}
}
