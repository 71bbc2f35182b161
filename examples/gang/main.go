// Gang starts containers that must run together, as a training job does. Each
// member sends its rank to rank 0, which adds them up.
//
//	gang [-local] [-size 4]
//
// This file is the job. submit.go starts it.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/worker"
)

var (
	size     = flag.Int("size", 4, "the number of members")
	local    = flag.Bool("local", false, "run on an embedded cluster, without Hadoop")
	isMaster = flag.Bool("master", false, "be the ApplicationMaster (passed by YARN)")
	isWorker = flag.Bool("worker", false, "be a member (passed by YARN)")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	var err error
	switch ctx := context.Background(); {
	case *isMaster:
		err = appmaster.Run(ctx, appmaster.Options{}, lead)
	case *isWorker:
		err = worker.Join(ctx, worker.Options{}, sumRanks)
	default:
		err = submit(ctx)
	}
	if err != nil {
		log.Fatal("gang: ", err)
	}
}

// lead runs in the ApplicationMaster.
func lead(ctx context.Context, m *appmaster.Master) error {
	return m.RunGang(ctx, appmaster.GangOptions{Size: *size})
}

// sumRanks runs in each member, once all of them are listening.
func sumRanks(ctx context.Context, me worker.Member) error {
	if me.Rank > 0 {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", me.Peers[0])
		if err != nil {
			return err
		}
		defer conn.Close()
		_, err = fmt.Fprintln(conn, me.Rank)
		return err
	}

	sum := 0
	for range me.Peers[1:] {
		conn, err := me.Listener.Accept()
		if err != nil {
			return err
		}
		var rank int
		_, err = fmt.Fscanln(conn, &rank)
		conn.Close()
		if err != nil {
			return err
		}
		sum += rank
	}
	fmt.Printf("generation %d: the ranks of %d members add up to %d\n", me.Generation, len(me.Peers), sum)
	return nil
}
