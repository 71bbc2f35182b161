package convert

import (
	"slices"
	"strconv"
	"time"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// StageOrders gives the wire value of each order. The two differ so that zero is Hadoop's default.
var StageOrders = map[yarn.StageOrder]protocol.ReservationRequestInterpreter{
	yarn.StagesAll:        protocol.ReservationRequestInterpreter_R_ALL,
	yarn.StagesAny:        protocol.ReservationRequestInterpreter_R_ANY,
	yarn.StagesInOrder:    protocol.ReservationRequestInterpreter_R_ORDER,
	yarn.StagesBackToBack: protocol.ReservationRequestInterpreter_R_ORDER_NO_GAP,
}

// ReservationID converts an id.
func ReservationID(m *protocol.ReservationID) yarn.ReservationID {
	return yarn.ReservationID{Cluster: m.GetClusterTimestamp(), Seq: m.GetId()}
}

// ReservationReport converts an accepted reservation.
func ReservationReport(m *protocol.ReservationAllocationState) yarn.ReservationReport {
	report := yarn.ReservationReport{
		ID:          ReservationID(m.GetReservationId()),
		User:        m.GetUser(),
		Accepted:    instant(m.GetAcceptanceTime()),
		Reservation: reservation(m.GetReservationDefinition()),
	}
	for _, slot := range m.GetAllocationRequests() {
		if size := slot.GetResource().Value(); !size.IsZero() {
			report.Slots = append(report.Slots, yarn.ReservationSlot{
				Start:    instant(slot.GetStartTime()),
				End:      instant(slot.GetEndTime()),
				Resource: size,
			})
		}
	}
	slices.SortFunc(report.Slots, func(a, b yarn.ReservationSlot) int { return a.Start.Compare(b.Start) })
	return report
}

func reservation(m *protocol.ReservationDefinition) yarn.Reservation {
	// The ResourceManager has refused any period that is not a number.
	period, _ := strconv.ParseInt(m.GetRecurrenceExpression(), 10, 64)
	r := yarn.Reservation{
		Name:     m.GetReservationName(),
		Arrival:  instant(m.GetArrival()),
		Deadline: instant(m.GetDeadline()),
		Stages:   Each(m.GetReservationRequests().GetReservationResources(), stage),
		Period:   time.Duration(period) * time.Millisecond,
		Priority: m.GetPriority().GetPriority(),
	}
	for order, interpreter := range StageOrders {
		if interpreter == m.GetReservationRequests().GetInterpreter() {
			r.Order = order
		}
	}
	return r
}

func stage(m *protocol.ReservationRequest) yarn.ReservationStage {
	return yarn.ReservationStage{
		Resource: m.GetCapability().Value(),
		Count:    int(m.GetNumContainers()),
		Gang:     int(m.GetConcurrency()),
		Duration: time.Duration(m.GetDuration()) * time.Millisecond,
	}
}
