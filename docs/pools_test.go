package docs

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"os"
	"strings"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/worker"
)

// The page on pools and gangs quotes this file: the samples' work, done one layer below package job.

type (
	input struct{ Name string }
	tally struct {
		Word  []byte
		Count int
	}
)

var (
	isMaster, isWorker *bool
	size               *int
	files              []input
)

func Example_pool() {
	var err error
	switch ctx := context.Background(); {
	case *isMaster:
		err = appmaster.Run(ctx, appmaster.Options{}, countAll)
	case *isWorker:
		err = worker.Serve(ctx, worker.Options{}, countFile)
	default:
		err = submit(ctx, flag.Args())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func submit(ctx context.Context, args []string) error {
	archive, fileSystems := args[0], args[1:]
	app, err := appsubmit.Submit(ctx, rm, appsubmit.Spec{
		Name:           "wordcount",
		Master:         appsubmit.Master{Executable: appsubmit.Self, Args: []string{"-master"}},
		Files:          []appsubmit.File{{Path: archive}},
		TokensFor:      fileSystems,
		KeepContainers: true, // The workers outlive an ApplicationMaster that dies.
	})
	if err != nil {
		return err
	}
	if _, err := app.Wait(ctx); err != nil {
		return err
	}
	var total map[string]int
	err = app.Result(ctx, &total) // on the submitter
	fmt.Println(total)
	return err
}

func countAll(ctx context.Context, m *appmaster.Master) error {
	pool, err := appmaster.NewPool[input, []tally](ctx, m, appmaster.PoolOptions{MaxWorkers: 4})
	if err != nil {
		return err
	}
	for _, file := range files {
		if _, err := pool.Add(file); err != nil {
			return err
		}
	}
	total := make(map[string]int)
	err = pool.Run(ctx, func(r appmaster.Result[input, []tally]) error {
		for _, t := range r.Output {
			total[string(t.Word)] += t.Count
		}
		return r.Err
	})
	if err != nil {
		return err
	}
	return m.SetResult(total) // in the ApplicationMaster
}

func countFile(ctx context.Context, file input) (tallies []tally, err error) {
	content, err := os.ReadFile(file.Name)
	for word := range strings.FieldsSeq(string(content)) {
		tallies = append(tallies, tally{[]byte(word), 1})
	}
	return tallies, cmp.Or(err, ctx.Err())
}

func Example_gang() {
	if *isMaster {
		log.Println(appmaster.Run(ctx, appmaster.Options{}, lead))
	} else {
		log.Println(worker.Join(ctx, worker.Options{}, sumRanks))
	}
}

func lead(ctx context.Context, m *appmaster.Master) error {
	return m.RunGang(ctx, appmaster.GangOptions{Size: *size})
}

func sumRanks(ctx context.Context, me worker.Member) error {
	if me.Rank > 0 {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", me.Peers[0])
		if err != nil {
			return err
		}
		return conn.Close()
	}
	return nil
}
