//go:build !linux

package process

// AdoptOrphans only calls start, since a process cannot adopt others on this system.
func AdoptOrphans(start func()) (kill func()) {
	start()
	return func() {}
}
