// Package scale measures the time and peak memory of a pool's ApplicationMaster, in its first
// attempt and in a second one that replays the journal. The ApplicationMaster and its workers are
// processes on the embedded cluster, and the journal is on local disk.
//
// The package holds tests only. They need Linux, and leave out the race detector, which multiplies memory:
//
//	go test ./internal/test/scale                                 # checks the bounds on memory
//	go test ./internal/test/scale -run '^$' -bench . -benchtime 1x  # up to 10 million tasks
package scale
