package amrmclient

import "errors"

var (
	// ErrNotRegistered is the answer to a call that needs [Client.Register] first.
	ErrNotRegistered = errors.New("the ApplicationMaster has not registered")
	// ErrClosed is the answer to a call after [Client.Unregister] or [Client.Close].
	ErrClosed = errors.New("the ApplicationMaster's client is closed")
	// ErrSurvivorsLost means that the only reply which listed the containers kept from earlier
	// attempts was lost. Exit without unregistering: the next attempt will adopt them.
	ErrSurvivorsLost = errors.New("the reply that listed the surviving containers was lost; exit, so that the next attempt adopts them")
	// ErrNotPlaced means that no node satisfied a request's constraint.
	ErrNotPlaced = errors.New("no node with room satisfies the placement constraint")
)
