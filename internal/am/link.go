// Package am holds what the two clients of one ApplicationMaster share in private: the
// callback queue, the NodeManager tokens, and the bookkeeping of starts.
package am

import (
	"context"

	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// Link is what nmclient needs of amrmclient.
type Link struct {
	Config  *yarnconf.Config
	Options caller.Options
	// Life ends when the ApplicationMaster has unregistered, failed or been closed.
	Life   context.Context
	Queue  *Queue
	Tokens *NodeTokens
	Starts Starts
}

// Starts keeps each container's story in order: allocated, then started or failed, then completed.
type Starts interface {
	// Begin holds back the container's completion until End, and returns the container with its
	// newest token. abort is called if the container is found to be gone meanwhile.
	Begin(id yarn.ContainerID, abort context.CancelCauseFunc) (yarn.Container, error)
	// End resolves a start, and releases the container if that failed. report, unless nil, is
	// queued ahead of the completion.
	End(id yarn.ContainerID, err error, report func(context.Context))
	// Observe records a start that was made through a raw stub.
	Observe(id yarn.ContainerID)
	// ACLs returns the application's access lists, which its containers inherit.
	ACLs() []*protocol.ApplicationACLMap
}

// Carrier is embedded by amrmclient.Client, which so hands its Link to nmclient with no exported name.
type Carrier struct{ link *Link }

// Carry returns a Carrier of link.
func Carry(link *Link) Carrier { return Carrier{link} }

func (c Carrier) carried() *Link { return c.link }

// LinkOf returns the Link of a value that embeds a [Carrier].
func LinkOf(carrier interface{ carried() *Link }) *Link { return carrier.carried() }
