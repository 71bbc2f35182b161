// Hello is a whole YARN application in one binary. Run with no argument, it
// submits itself; on the cluster it becomes the ApplicationMaster, and then
// three workers that each say hello. docs/writing-apps.md walks through it.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	conf, err := yarnconf.Load()
	if err != nil {
		return err
	}
	if len(os.Args) == 1 {
		return submit(ctx, conf, os.Stdout)
	}
	here, err := yarnconf.LoadContainer()
	if err != nil {
		return err
	}
	if os.Args[1] == "master" {
		return runMaster(ctx, conf, amrmclient.Options{Container: here})
	}
	fmt.Println("hello from", here.ID, "on", here.Host)
	return nil
}
