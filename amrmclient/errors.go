package amrmclient

import "errors"

var (
	// ErrNotRegistered is returned by a call that needs [Client.Register] first.
	ErrNotRegistered = errors.New("the ApplicationMaster has not registered")
	// ErrClosed is returned by a call after [Client.Unregister] or [Client.Close].
	ErrClosed = errors.New("the ApplicationMaster's client is closed")
	// ErrSurvivorsLost means that the reply to Register was lost. Only that reply lists the containers
	// kept from earlier attempts, so exit without unregistering: the next attempt will take them over.
	ErrSurvivorsLost = errors.New("the reply that listed the surviving containers was lost; exit, so that the next attempt adopts them")
	// ErrNotPlaced means that no node satisfied a request's constraint.
	ErrNotPlaced = errors.New("no node with room satisfies the placement constraint")
)
