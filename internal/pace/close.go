package pace

import "time"

// Grace is how long a client that is closing waits for the user's code to return.
const Grace = 2 * time.Second

// AwaitClose runs a teardown that waits for a client's goroutines. After [Grace] it returns nil and
// leaves the teardown to finish alone: the caller may be a log handler, tracer or dialer that runs
// on one of those goroutines, and would otherwise wait for itself.
func AwaitClose(teardown func() error) error {
	done := make(chan error, 1)
	go func() { done <- teardown() }()
	select {
	case err := <-done:
		return err
	case <-time.After(Grace):
		return nil
	}
}
