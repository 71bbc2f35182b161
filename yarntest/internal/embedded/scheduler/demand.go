package scheduler

import (
	"cmp"
	"maps"
	"slices"
)

// Anywhere is the location of the ask that holds a key's true total.
const Anywhere = "*"

// A Key groups the asks that describe the same containers.
type Key struct {
	Priority int32
	ID       int64
}

func (k Key) compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Priority, other.Priority), cmp.Compare(k.ID, other.ID))
}

// An Ask is the number of containers still wanted under one key at one
// location: a host, a rack or Anywhere.
type Ask struct {
	Key
	Location  string
	Count     int32
	Size      Amounts
	Relax     bool   // whether placement may fall back to this location
	Partition string // read from the ask for Anywhere; "" is the default partition
}

// A Demand is what one attempt asks for. The zero value asks for nothing.
type Demand struct {
	asks      map[Key]locations
	blacklist map[string]bool
}

type locations map[string]*Ask

// take lowers the count at a location.
func (l locations) take(location string) {
	if l[location].Count--; l[location].Count == 0 {
		delete(l, location)
	}
}

func (l locations) wants(location string) bool {
	return l[location] != nil && l[location].Count > 0
}

// Set overwrites the entry for the ask's key and location. Size and partition
// are no part of the key.
func (d *Demand) Set(ask Ask) {
	if ask.Count == 0 {
		delete(d.asks[ask.Key], ask.Location)
		d.prune(ask.Key)
		return
	}
	if d.asks == nil {
		d.asks = map[Key]locations{}
	}
	if d.asks[ask.Key] == nil {
		d.asks[ask.Key] = locations{}
	}
	d.asks[ask.Key][ask.Location] = &ask
}

// Restore adds one container to each of the entries that a grant lowered.
func (d *Demand) Restore(served []Ask) {
	for _, ask := range served {
		ask.Count = 1
		if present := d.asks[ask.Key][ask.Location]; present != nil {
			ask.Count += present.Count
		}
		d.Set(ask)
	}
}

func (d *Demand) prune(key Key) {
	if len(d.asks[key]) == 0 {
		delete(d.asks, key)
	}
}

// Asks lists the entries whose count is not zero, by key and location.
func (d *Demand) Asks() []Ask {
	var asks []Ask
	for _, key := range d.keys() {
		for _, location := range slices.Sorted(maps.Keys(d.asks[key])) {
			asks = append(asks, *d.asks[key][location])
		}
	}
	return asks
}

func (d *Demand) keys() []Key {
	return slices.SortedFunc(maps.Keys(d.asks), Key.compare)
}

// UpdateBlacklist applies the additions and then the removals. The names are
// those of hosts or racks.
func (d *Demand) UpdateBlacklist(additions, removals []string) {
	if d.blacklist == nil {
		d.blacklist = map[string]bool{}
	}
	for _, name := range additions {
		d.blacklist[name] = true
	}
	for _, name := range removals {
		delete(d.blacklist, name)
	}
}

// Blacklist lists the hosts and racks to avoid, sorted.
func (d *Demand) Blacklist() []string {
	return slices.Sorted(maps.Keys(d.blacklist))
}
