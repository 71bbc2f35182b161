package rpc

import (
	"crypto/rand"
	"math"
	"sync"
	"sync/atomic"
)

// A CallID names a call to the server, on whichever connection it comes. For ten
// minutes a NameNode answers an id that it has seen with the first call's outcome,
// and does nothing. So a repeat must have the first copy's id, and no other call may.
type CallID struct {
	client []byte
	number int32
	// Retries is how many times the call was tried before.
	Retries int32
}

// CallIDs hands out the ids of one client. The zero value works, and is safe for concurrent use.
type CallIDs struct {
	once   sync.Once
	client [16]byte
	issued atomic.Uint32
}

// Next returns an id that no call has had.
func (ids *CallIDs) Next() CallID {
	ids.once.Do(func() { rand.Read(ids.client[:]) })
	return CallID{client: ids.client[:], number: int32((ids.issued.Add(1) - 1) & math.MaxInt32)}
}
