//go:build hadoop

// Peer is yarnkit's side of the benchmarks of client libraries. It does the
// same as ../testdata/Peer.java, and prints its measurements.
//
//	peer reports APPLICATION CALLERS
//	peer replay APPLICATION CALLERS
//	peer requests ADDRESS COUNT HOSTS
//	peer heartbeats ADDRESS
//
// If PROFILE_DIR is set, a CPU profile of the measured work goes there, as in reports-16.pprof.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime/pprof"
	"strconv"
	"syscall"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func main() {
	ctx := context.Background()
	switch args := os.Args[2:]; os.Args[1] {
	case "reports":
		reports(ctx, must(yarn.ParseApplicationID(args[0])), must(strconv.Atoi(args[1])))
	case "replay":
		replay(ctx, must(yarn.ParseApplicationID(args[0])), must(strconv.Atoi(args[1])))
	case "requests":
		requests(ctx, args[0], must(strconv.Atoi(args[1])), must(strconv.Atoi(args[2])))
	case "heartbeats":
		heartbeats(ctx, args[0])
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// timed returns the seconds that work takes, and the CPU seconds of the whole process meanwhile.
func timed(work func()) (elapsed, cpu float64) {
	used := func() float64 {
		var usage syscall.Rusage
		must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
	}
	if dir := os.Getenv("PROFILE_DIR"); dir != "" {
		file := must(os.Create(filepath.Join(dir, os.Args[1]+"-"+os.Args[3]+".pprof")))
		defer file.Close()
		must(0, pprof.StartCPUProfile(file))
		defer pprof.StopCPUProfile()
	}
	start, before := time.Now(), used()
	work()
	return time.Since(start).Seconds(), used() - before
}

func register(ctx context.Context, address string, handler amrmclient.Handler) *amrmclient.Client {
	conf := yarnconf.New(map[string]string{"yarn.resourcemanager.address": address, "yarn.resourcemanager.scheduler.address": address})
	attempt := yarn.AttemptID{App: yarn.ApplicationID{Cluster: 1, Seq: 1}, Seq: 1}
	identifier := must(proto.Marshal(&protocol.GetContainersRequest{ApplicationAttemptId: protocol.FromAttemptID(attempt)}))
	credentials := auth.New("bench")
	credentials.AddToken(yarn.Token{Kind: yarn.TokenAMRM, Identifier: identifier, Password: yarn.NewSecret(identifier)})
	rm := must(amrmclient.New(conf, handler, amrmclient.Options{Credentials: credentials}))
	must(rm.Register(ctx, amrmclient.RegisterOptions{}))
	return rm
}

func requests(ctx context.Context, address string, count, hostCount int) {
	hosts := make([]string, hostCount)
	for i := range hosts {
		hosts[i] = fmt.Sprintf("127.1.%d.%d", i/250, i%250+1)
	}
	round := func() (elapsed, cpu float64) {
		ctx, allGranted := context.WithCancel(ctx)
		defer allGranted()
		granted := 0
		rm := register(ctx, address, amrmclient.HandlerFuncs{Allocated: func(_ context.Context, grants []amrmclient.Allocation) {
			if granted += len(grants); granted == count {
				allGranted()
			}
		}})
		defer rm.Close()
		return timed(func() {
			for i := range count {
				must(rm.Request(amrmclient.RequestSpec{Hosts: hosts[i%hostCount:][:1]}))
			}
			if err := rm.Run(ctx); granted != count {
				log.Fatal(err)
			}
		})
	}
	round()
	fmt.Println(round())
}

func heartbeats(ctx context.Context, address string) {
	rm := register(ctx, address, amrmclient.HandlerFuncs{})
	defer rm.Close()
	for range 3000 {
		must(rm.Request(amrmclient.RequestSpec{Hosts: []string{"127.1.0.1"}}))
		time.Sleep(time.Millisecond)
	}
	must(rm.Request(amrmclient.RequestSpec{})) // names no host, so it is never granted
	ctx, cancel := context.WithTimeout(ctx, 22*time.Second)
	defer cancel()
	if err := rm.Run(ctx); ctx.Err() == nil {
		must(0, err)
	}
}
