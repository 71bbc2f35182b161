package client

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// Reserve books capacity in a reservable queue. Submit an application with the returned id, once
// the reservation has begun, to use it.
//
// If ctx ends or the connection is lost for good, the booking may have been made. The id that comes
// with such an error is then the one to delete.
func (c *Client) Reserve(ctx context.Context, queue string, reservation yarn.Reservation) (yarn.ReservationID, error) {
	definition, err := c.reservationMessage(ctx, reservation)
	if err != nil {
		return yarn.ReservationID{}, err
	}
	fresh, err := c.stub.GetNewReservation(ctx, &protocol.GetNewReservationRequest{})
	if err != nil {
		return yarn.ReservationID{}, err
	}
	_, err = c.stub.SubmitReservation(ctx, &protocol.ReservationSubmissionRequest{
		Queue:                 &queue,
		ReservationId:         fresh.GetReservationId(),
		ReservationDefinition: definition,
	})
	return convert.ReservationID(fresh.GetReservationId()), err
}

// UpdateReservation replaces a reservation. If the new one cannot be met, the old one stays.
func (c *Client) UpdateReservation(ctx context.Context, id yarn.ReservationID, reservation yarn.Reservation) error {
	definition, err := c.reservationMessage(ctx, reservation)
	if err != nil {
		return err
	}
	_, err = c.stub.UpdateReservation(ctx, &protocol.ReservationUpdateRequest{
		ReservationId:         reservationIDMessage(id),
		ReservationDefinition: definition,
	})
	return err
}

// DeleteReservation gives a reservation up.
func (c *Client) DeleteReservation(ctx context.Context, id yarn.ReservationID) error {
	_, err := c.stub.DeleteReservation(ctx, &protocol.ReservationDeleteRequest{ReservationId: reservationIDMessage(id)})
	return err
}

// ReservationFilter narrows a list of reservations. The zero value passes all.
type ReservationFilter struct {
	ID yarn.ReservationID
	// From and Until pass the reservations that overlap that time.
	From, Until time.Time
}

// Reservations lists the reservations of a reservable queue, oldest first.
func (c *Client) Reservations(ctx context.Context, queue string, filter ReservationFilter) ([]yarn.ReservationReport, error) {
	request := &protocol.ReservationListRequest{
		Queue:                      &queue,
		StartTime:                  new(max(0, filter.From.UnixMilli())),
		EndTime:                    new(int64(math.MaxInt64)),
		IncludeResourceAllocations: new(true),
	}
	if !filter.Until.IsZero() {
		*request.EndTime = max(0, filter.Until.UnixMilli())
	}
	if filter.ID != (yarn.ReservationID{}) {
		request.ReservationId = new(filter.ID.String())
	}
	reply, err := c.stub.ListReservations(ctx, request)
	if err != nil {
		return nil, err
	}
	reports := convert.Each(reply.GetReservations(), convert.ReservationReport)
	slices.SortFunc(reports, func(a, b yarn.ReservationReport) int {
		return cmp.Or(cmp.Compare(a.ID.Cluster, b.ID.Cluster), cmp.Compare(a.ID.Seq, b.ID.Seq))
	})
	return reports, nil
}

func (c *Client) reservationMessage(ctx context.Context, r yarn.Reservation) (*protocol.ReservationDefinition, error) {
	interpreter, known := convert.StageOrders[r.Order]
	if !known {
		return nil, fmt.Errorf("%w: %d is not one of the stage orders of package yarn", yarn.ErrInvalidRequest, r.Order)
	}
	requests := &protocol.ReservationRequests{Interpreter: &interpreter}
	for i, stage := range r.Stages {
		gang := cmp.Or(stage.Gang, 1)
		if stage.Count < 1 || stage.Count > math.MaxInt32 || gang < 1 || stage.Count%gang != 0 || stage.Duration <= 0 {
			return nil, fmt.Errorf("%w: stage %d of the reservation needs a Duration, and a Count that is a positive multiple of its Gang",
				yarn.ErrInvalidRequest, i+1)
		}
		if err := c.CheckResource(ctx, stage.Resource); err != nil {
			return nil, err
		}
		requests.ReservationResources = append(requests.ReservationResources, &protocol.ReservationRequest{
			Capability:    protocol.FromResource(stage.Resource),
			NumContainers: new(int32(stage.Count)),
			Concurrency:   new(int32(gang)),
			Duration:      new(unitsIn(stage.Duration, time.Millisecond)),
		})
	}
	return &protocol.ReservationDefinition{
		ReservationName:      &r.Name,
		Arrival:              new(max(0, r.Arrival.UnixMilli())),
		Deadline:             new(max(0, r.Deadline.UnixMilli())),
		ReservationRequests:  requests,
		RecurrenceExpression: new(strconv.FormatInt(r.Period.Milliseconds(), 10)),
		Priority:             &protocol.Priority{Priority: &r.Priority},
	}, nil
}

func reservationIDMessage(id yarn.ReservationID) *protocol.ReservationID {
	return &protocol.ReservationID{ClusterTimestamp: &id.Cluster, Id: &id.Seq}
}
