// Package simulation holds two seeded tests under faults. Each seed drives the real code against
// the embedded cluster, in memory and in virtual time.
//
// TestSeeds gives amrmclient and nmclient random requests, cancellations, releases and faults.
// It then checks the clients' promises:
//
//   - each request gets exactly its count, where it asked;
//   - each container is allocated, then started or failed, then completed, once each;
//   - a container runs at most once, and its completion tells the truth;
//   - nothing stays held, running or asked for, and no negative count is sent;
//   - Run returns, and with an error only if the attempt was ended.
//
// TestPoolsAndGangs, in the files appmaster*_test.go, runs a pool, a gang or both while either
// side crashes, storage fails, connections break or freeze, and nodes are lost or cut off.
// docs/testing.md lists what it checks.
//
// The package holds tests only:
//
//	go test ./internal/test/simulation                                   # a fixed, quick set
//	go test ./internal/test/simulation -run Seeds -seeds 10000 -timeout 0
//	go test ./internal/test/simulation -run Seeds -seed 4711 -v          # one seed, with its events
//	go test ./internal/test/simulation -run PoolsAndGangs -seeds 10000 -timeout 0
//	go test ./internal/test/simulation -run Memory -containers 1000000 -timeout 0 -v
package simulation
