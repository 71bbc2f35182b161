// Latecomer is an ApplicationMaster that launches one container, when told to.
//
// In the folder that its argument names it writes "registered", waits for "file"
// (a yarn.LocalFile in JSON), launches a container that needs that file, and writes
// the container's status to "status". It has no code for tokens.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/nmclient"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func main() {
	ctx, dir := context.Background(), os.Args[1]
	var (
		rm   *amrmclient.Client
		nm   *nmclient.Client
		file yarn.LocalFile
	)
	handler := amrmclient.HandlerFuncs{
		Allocated: func(_ context.Context, granted []amrmclient.Allocation) {
			check(nm.StartAsync(granted[0].Container, yarn.Launch{Args: []string{"cat", file.Name}, Files: []yarn.LocalFile{file}}))
		},
		Completed: func(ctx context.Context, ended []amrmclient.Completion) {
			status := ended[0].Status
			check(os.WriteFile(filepath.Join(dir, "status"), fmt.Appendf(nil, "succeeded=%t %s", status.Succeeded(), status.Diagnostics), 0o644))
			check(rm.Unregister(ctx, amrmclient.Result{Status: yarn.FinalSucceeded}))
		},
	}
	rm = must(amrmclient.New(must(yarnconf.Load()), handler, amrmclient.Options{Logger: slog.Default()}))
	nm = must(nmclient.New(rm, nmclient.HandlerFuncs{}, nmclient.Options{}))
	must(rm.Register(ctx, amrmclient.RegisterOptions{}))
	check(os.WriteFile(filepath.Join(dir, "registered"), nil, 0o644))

	for {
		if text, err := os.ReadFile(filepath.Join(dir, "file")); err == nil && json.Unmarshal(text, &file) == nil {
			break
		}
		time.Sleep(200 * time.Millisecond)
	}
	must(rm.Request(amrmclient.RequestSpec{Count: 1, Resource: yarn.Resource{MemoryMB: 1024, VCores: 1}}))
	check(rm.Run(ctx))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
