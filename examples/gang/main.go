// Gang starts containers that must run together, as a training job does. Each
// member sends its rank to rank 0, which adds them up.
//
//	gang [-local] [-size 4]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/job"
	"github.com/yarnkit/yarnkit/worker"
)

var (
	size = flag.Int("size", 4, "the number of members")
	sum  = job.NewGang("sum", sumRanks)
)

func main() { job.Main(job.Options{Name: "gang", Prepare: checkFlags}, lead, sum) }

func checkFlags(*appsubmit.Spec) error {
	if *size < 1 || flag.NArg() > 0 {
		return errors.New("usage: gang [-local] [-size N], with N at least 1")
	}
	return nil
}

// lead runs in the ApplicationMaster.
func lead(ctx context.Context, j *job.Job) error {
	reports, err := sum.Run(ctx, j, *size, struct{}{})
	if err != nil {
		return err
	}
	fmt.Println(reports[0])
	return nil
}

// sumRanks runs in each member, once all of them are listening.
func sumRanks(ctx context.Context, me worker.Member, _ struct{}) (report string, err error) {
	if me.Rank > 0 {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", me.Peers[0])
		if err != nil {
			return "", err
		}
		defer conn.Close()
		_, err = fmt.Fprintln(conn, me.Rank)
		return "", err
	}

	total := 0
	for range me.Peers[1:] {
		conn, err := me.Listener.Accept()
		if err != nil {
			return "", err
		}
		var rank int
		_, err = fmt.Fscanln(conn, &rank)
		conn.Close()
		if err != nil {
			return "", err
		}
		total += rank
	}
	return fmt.Sprintf("generation %d: the ranks of %d members add up to %d", me.Generation, len(me.Peers), total), nil
}
