//go:build hadoop

package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func reports(ctx context.Context, app yarn.ApplicationID, callers int) {
	rm := must(client.New(must(yarnconf.Load()), client.Options{}))
	defer rm.Close()
	printRate(callers, func() { must(rm.Application(ctx, app)) })
}

// printRate prints the calls a second, and the microseconds of CPU for each.
func printRate(callers int, call func()) {
	var calls atomic.Int64
	callFor := func(d time.Duration) {
		calls.Store(0)
		var wg sync.WaitGroup
		end := time.Now().Add(d)
		for range callers {
			wg.Go(func() {
				for time.Now().Before(end) {
					call()
					calls.Add(1)
				}
			})
		}
		wg.Wait()
	}
	callFor(time.Second)
	elapsed, cpu := timed(func() { callFor(3 * time.Second) })
	fmt.Println(float64(calls.Load())/elapsed, cpu/float64(calls.Load())*1e6)
}

// replay is the floor under any client: one goroutine keeps so many copies of a recorded call in
// flight, and throws the replies away unread.
func replay(ctx context.Context, app yarn.ApplicationID, inFlight int) {
	address, opening, call := record(ctx, app)
	conn := must(new(net.Dialer).DialContext(ctx, "tcp", address))
	defer conn.Close()
	replies := bufio.NewReader(conn)
	skipReply := func() { must(replies.Discard(4 + int(binary.BigEndian.Uint32(must(replies.Peek(4)))))) }
	must(conn.Write(opening))
	skipReply() // to the login
	skipReply() // to the first call
	must(conn.Write(slices.Repeat(call, inFlight)))
	printRate(1, func() {
		skipReply()
		must(conn.Write(call))
	})
}

// record returns what a client sends up to and with its first call, and for its second.
func record(ctx context.Context, app yarn.ApplicationID) (address string, opening, call []byte) {
	var r recorder
	rm := must(client.New(must(yarnconf.Load()), client.Options{Dial: func(ctx context.Context, network, to string) (_ net.Conn, err error) {
		address = to
		r.Conn, err = new(net.Dialer).DialContext(ctx, network, to)
		return &r, err
	}}))
	must(rm.Application(ctx, app))
	must(rm.Application(ctx, app))
	must(0, rm.Close())
	last := len(r.writes) - 1
	return address, slices.Concat(r.writes[:last]...), r.writes[last]
}

type recorder struct {
	net.Conn
	writes [][]byte
}

func (r *recorder) Write(p []byte) (int, error) {
	r.writes = append(r.writes, slices.Clone(p))
	return r.Conn.Write(p)
}
