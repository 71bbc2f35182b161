// Package notices remembers which warnings have been given, for those that are
// due once for a configuration, however many clients are made from it.
package notices

import "sync"

// A Record is embedded in a type of another package, to let [First] and nobody else reach it.
type Record struct{ given *sync.Map }

// NewRecord returns a Record of no warnings. Its copies share what it learns.
func NewRecord() Record { return Record{new(sync.Map)} }

func (r Record) record() Record { return r }

// First reports whether a value that embeds a [Record] is yet to be warned of
// topic, and notes that it now has been.
func First(holder interface{ record() Record }, topic string) bool {
	_, again := holder.record().given.LoadOrStore(topic, struct{}{})
	return !again
}
