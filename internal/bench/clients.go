//go:build hadoop

package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// The client libraries are measured through two programs that take the same
// arguments and time themselves: ./peer and testdata/Peer.java.
const peerPackage = "internal/bench/peer"

//go:embed testdata/Peer.java
var javaPeer []byte

// peers has the two programs take turns at the same work.
func (b *bench) peers(work string, measures []measure, javaArgs, yarnkitArgs []string) ([]row, error) {
	p := b.cluster.Java("Peer", javaArgs...)
	p.Source = filepath.Join(b.cluster.Dir, "Peer.java")
	if err := os.WriteFile(p.Source, javaPeer, 0o644); err != nil {
		return nil, err
	}
	// A long run is at its best with the optimizing compiler and a roomy heap.
	p.Flags = append(p.Flags, "-XX:TieredStopAtLevel=4", "-Xms2g", "-Xmx2g")
	return contest{
		work: work, java: b.java(p), yarnkit: b.yarnkit(peerPackage, yarnkitArgs...),
		runs: b.runs, observe: observePrinted, measures: measures,
	}.alternate()
}

// reports sets Java's client against a mode of the peer: "reports", or "replay" for the floor.
func reports(work, mode string, callers int) func(*bench) ([]row, error) {
	return func(b *bench) ([]row, error) {
		app, err := b.finishedApplication()
		if err != nil {
			return nil, err
		}
		measures := []measure{{name: "reports a second", rate: true}, {name: "client CPU a report", unit: "µs"}}
		n := strconv.Itoa(callers)
		return b.peers(fmt.Sprintf("%s, %d at a time", work, callers), measures, []string{"reports", app, n}, []string{mode, app, n})
	}
}

// scriptedHosts is the size of the cluster that the scripted ResourceManager plays.
const scriptedHosts = 1000

func requests(count int) func(*bench) ([]row, error) {
	return func(b *bench) ([]row, error) {
		rm, err := startScriptedRM(scriptedHosts)
		if err != nil {
			return nil, err
		}
		defer rm.close()
		measures := []measure{{name: "time", unit: "s"}, {name: "client CPU", unit: "s"}}
		args := []string{"requests", rm.address, strconv.Itoa(count), strconv.Itoa(scriptedHosts)}
		return b.peers(fmt.Sprintf("%d requests with locality", count), measures, args, args)
	}
}

// heartbeats counts the calls that a ResourceManager gets. It has no Java side,
// as a Java application chooses its own interval.
func heartbeats(b *bench) ([]row, error) {
	rm, err := startScriptedRM(scriptedHosts)
	if err != nil {
		return nil, err
	}
	defer rm.close()
	if _, err := b.yarnkit(peerPackage, "heartbeats", rm.address).run(); err != nil {
		return nil, err
	}
	calls := rm.calls()
	// The peer is busy at first, and has only waited for well over its last ten seconds.
	last, peak, recent := calls[len(calls)-1], 0, 0
	for i, start := range calls {
		n := 0
		for i+n < len(calls) && calls[i+n].Sub(start) < time.Second {
			n++
		}
		if peak = max(peak, n); last.Sub(start) > 10*time.Second {
			recent = i
		}
	}
	steady := float64(len(calls)-1-recent) / last.Sub(calls[recent]).Seconds()
	return []row{
		{work: "A new request every millisecond", measure: measure{name: "most heartbeats in a second"}, yarnkit: []float64{float64(peak)}},
		{work: "Waiting, with containers running", measure: measure{name: "heartbeats a second"}, yarnkit: []float64{steady}},
	}, nil
}
