package yarn

import (
	"fmt"
	"math"
	"time"
)

// ReservationID names a reservation, as in reservation_1700000000000_0042.
type ReservationID struct {
	// Cluster is the start time, in Unix milliseconds, of the ResourceManager that issued the id.
	Cluster int64
	// Seq counts that ResourceManager's reservations from 1.
	Seq int64
}

// ParseReservationID reads the form that [ReservationID.String] prints.
func ParseReservationID(s string) (ReservationID, error) {
	n, ok := idNumbers(s, "reservation_", math.MaxInt64, math.MaxInt64)
	if !ok {
		return ReservationID{}, badID(s, "a reservation id", "reservation_1700000000000_0042")
	}
	return ReservationID{Cluster: n[0], Seq: n[1]}, nil
}

// String prints the id as Hadoop does.
func (id ReservationID) String() string {
	return fmt.Sprintf("reservation_%d_%04d", id.Cluster, id.Seq)
}

// MarshalText implements [encoding.TextMarshaler].
func (id ReservationID) MarshalText() ([]byte, error) { return idText(id), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (id *ReservationID) UnmarshalText(text []byte) error { return setID(id, text, ParseReservationID) }

// Reservation asks for capacity in the future. The ResourceManager picks when, between Arrival and
// Deadline, each stage gets it.
type Reservation struct {
	Name              string
	Arrival, Deadline time.Time
	Stages            []ReservationStage
	Order             StageOrder
	// Period repeats the reservation. Zero means once.
	Period time.Duration
	// Priority ranks the reservation against others, should the cluster shrink.
	Priority int32
}

// ReservationStage is a number of containers of one size, each held for Duration.
type ReservationStage struct {
	Resource Resource
	Count    int
	// Gang is how many of them must run at once. It divides Count; zero means 1.
	Gang     int
	Duration time.Duration
}

// StageOrder says how the stages of a reservation relate to each other.
type StageOrder int

const (
	// StagesAll reserves every stage, in any order.
	StagesAll StageOrder = iota
	// StagesAny reserves one of the stages.
	StagesAny
	// StagesInOrder reserves every stage, each after the one before.
	StagesInOrder
	// StagesBackToBack is StagesInOrder with no gaps.
	StagesBackToBack
)

// ReservationReport is a reservation that the ResourceManager has accepted.
type ReservationReport struct {
	ID          ReservationID
	User        string
	Accepted    time.Time
	Reservation Reservation
	// Slots are what was set aside, in order of time.
	Slots []ReservationSlot
}

// ReservationSlot is the capacity that a reservation has from Start until End.
type ReservationSlot struct {
	Start, End time.Time
	Resource   Resource
}
