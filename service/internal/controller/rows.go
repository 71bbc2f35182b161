package controller

import (
	"cmp"
	"slices"
	"time"
)

// A Row is a line in a list for people: an instance, or a slot that has none, whose Phase is then empty.
type Row struct {
	Instance
	Slot Slot
}

// Rows returns a component's rows, by number.
func (c Component) Rows() []Row {
	slots, filled := map[int]Slot{}, map[int]bool{}
	for _, s := range c.Slots {
		slots[s.Number] = s
	}
	var rows []Row
	for _, in := range c.Instances {
		row := Row{Instance: in}
		if s := slots[in.Number]; s.Definition == in.Definition {
			row.Slot, filled[in.Number] = s, true
		}
		rows = append(rows, row)
	}
	for _, s := range c.Slots {
		if !filled[s.Number] && (s.Outcome != "" || s.Failures > 0) {
			row := Row{Slot: s}
			row.Number = s.Number
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(a.Number, b.Number) })
	return rows
}

// Note says why the row is not a ready instance, where there is something to say.
func (r Row) Note() string {
	switch {
	case r.Phase == Requested:
		return "it waits for a container"
	case r.Phase == Starting:
		return r.Trouble
	case r.Phase == Draining || r.Phase == Stopping:
		return "it is " + string(r.Phase)
	case r.Phase == Ready || r.Slot.Outcome == Succeeded:
		return ""
	case r.Slot.Outcome == Failed || r.Slot.RetryAt.IsZero():
		return "it " + r.Slot.LastReason
	}
	return "it " + r.Slot.LastReason + ", and is tried again at " + r.Slot.RetryAt.UTC().Format(time.TimeOnly) + " UTC"
}
