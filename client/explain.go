package client

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/internal/web/rm"
	"github.com/yarnkit/yarnkit/yarn"
)

// WaitCause is the reason why containers have not been granted.
type WaitCause string

// The causes of waiting. The first five last until somebody changes the request or the cluster.
const (
	// WaitNoHealthyNodes is a cluster in which no node is running.
	WaitNoHealthyNodes WaitCause = "no-healthy-nodes"
	// WaitEmptyPartition is a partition in which no node is running.
	WaitEmptyPartition WaitCause = "empty-partition"
	// WaitNoCapacity is a partition of which the queue has no share.
	WaitNoCapacity WaitCause = "no-capacity"
	// WaitLocality is a request whose hosts or racks are all unknown, unusable or blacklisted.
	WaitLocality WaitCause = "locality"
	// WaitTooLarge is a size that fits no node, or exceeds the queue's limit.
	WaitTooLarge WaitCause = "too-large"

	// WaitMasterLimit is a queue whose ApplicationMasters hold as much as they may.
	WaitMasterLimit WaitCause = "master-limit"
	// WaitQueueFull is a queue, or a parent of it, that holds as much as it may.
	WaitQueueFull WaitCause = "queue-full"
	// WaitUserLimit is a user who holds as much of the queue as one user may.
	WaitUserLimit WaitCause = "user-limit"
	// WaitNodesFull is a queue with room, on nodes without.
	WaitNodesFull WaitCause = "nodes-full"

	// WaitStorage is a pool or gang whose file system does not answer. It goes on when that is back.
	WaitStorage WaitCause = "storage"
	// WaitGangTooLarge is a gang that is not granted all of its containers at once.
	WaitGangTooLarge WaitCause = "gang-too-large"
	// WaitContainersStarting is containers that have been launched, and whose nodes are still fetching their files.
	WaitContainersStarting WaitCause = "containers-starting"

	// WaitStarting is an application that is on its way, and needs nothing from the scheduler.
	WaitStarting WaitCause = "starting"
	// WaitUnknown is none of the other causes. A request made a moment ago has this one.
	WaitUnknown WaitCause = "unknown"
	// WaitNone is an application that has no request pending, or has ended.
	WaitNone WaitCause = "none"
)

// Explanation says why an application or a request waits.
type Explanation struct {
	Cause WaitCause
	// Sentence gives the cause with its numbers, in one line that is safe for a terminal. For an
	// unknown cause it quotes the ResourceManager. The wording may change.
	Sentence string
	// Diagnostics is the ResourceManager's own account of the application, as it came.
	Diagnostics string
}

// String returns the sentence.
func (e Explanation) String() string { return e.Sentence }

// PendingRequest describes a request for containers that has not been granted.
type PendingRequest struct {
	App      yarn.ApplicationID
	Resource yarn.Resource
	// Partition is inherited from the application, then its queue, if empty.
	Partition yarn.Partition
	// Hosts and Racks matter only with StrictLocality, which makes them the only places that will do.
	Hosts, Racks   []string
	StrictLocality bool
	// Blacklist holds the hosts and racks that the application has ruled out.
	Blacklist []string
}

// Explain says why an application waits: for its ApplicationMaster if it is accepted, and for
// further containers if it is running. Of several waiting requests it explains the one that is
// least likely to be granted without help.
//
// It lists the cluster's nodes and queues, so call it every few seconds at most. Only the
// ResourceManager's web service shows pending requests. If that cannot be reached, Explain fails for
// a running application. For an accepted one it then gives only the reasons that do not depend on
// the ApplicationMaster's size. The web service does not show the blacklist of an unmanaged
// ApplicationMaster.
//
// Of a running application, Explain also asks what the ResourceManager cannot know: it asks package
// appmaster's status page about pools and gangs, and nodes about containers that are not running yet.
// What does not answer within two seconds is left out.
func (c *Client) Explain(ctx context.Context, app yarn.ApplicationID) (Explanation, error) {
	report, err := c.Application(ctx, app)
	if err != nil {
		return Explanation{}, err
	}
	if report.State.Ended() {
		return explanation(report, WaitNone, fmt.Sprintf("The application has ended: it is %s.", report.State)), nil
	}
	if report.State != yarn.AppRunning {
		sentence, err := c.starting(ctx, report)
		if err != nil {
			return Explanation{}, err
		}
		if sentence != "" {
			return explanation(report, WaitStarting, sentence), nil
		}
		return c.explainRequests(ctx, report)
	}
	return c.explainRunning(ctx, report)
}

// explainRequests explains the requests that an application has pending at the ResourceManager.
func (c *Client) explainRequests(ctx context.Context, report yarn.ApplicationReport) (Explanation, error) {
	app := report.ID
	web, closeWeb, err := c.webService()
	if err != nil {
		return Explanation{}, err
	}
	defer closeWeb()
	requests, err := web.Pending(ctx, app)
	var asks []ask
	switch {
	case report.State != yarn.AppRunning:
		asks = []ask{{master: true, Request: rm.Request{Partition: report.MasterPartition}}}
		if len(requests) > 0 {
			asks[0].Request = requests[0]
		}
	case err != nil:
		return Explanation{}, fmt.Errorf("finding what %s has asked for: %w", app, err)
	case len(requests) == 0:
		return explanation(report, WaitNone, "The application is running, and has no request pending at the ResourceManager."), nil
	default:
		attempts, err := web.Attempts(ctx, app)
		if err != nil || len(attempts) == 0 {
			return Explanation{}, fmt.Errorf("finding the blacklist of %s: %w", app, cmp.Or(err, yarn.ErrAttemptNotFound))
		}
		for _, request := range requests {
			asks = append(asks, ask{Request: request, blacklist: attempts[len(attempts)-1].Blacklist})
		}
	}
	return c.explain(ctx, web, report, asks)
}

// ExplainRequest says why one request of a running ApplicationMaster waits. It does not check that
// the request is really pending. On a cluster with Kerberos it needs a login or the
// ResourceManager's delegation token, which appsubmit supplies.
func (c *Client) ExplainRequest(ctx context.Context, request PendingRequest) (Explanation, error) {
	report, err := c.Application(ctx, request.App)
	if err != nil {
		return Explanation{}, err
	}
	web, closeWeb, err := c.webService()
	if err != nil {
		return Explanation{}, err
	}
	defer closeWeb()
	a := ask{Request: rm.Request{Resource: request.Resource, Partition: request.Partition}, blacklist: request.Blacklist}
	if request.StrictLocality {
		a.Hosts, a.Racks = request.Hosts, request.Racks
	}
	return c.explain(ctx, web, report, []ask{a})
}

// starting describes an application that is not running yet and needs nothing from the scheduler.
// For any other it returns nothing.
func (c *Client) starting(ctx context.Context, report yarn.ApplicationReport) (string, error) {
	if report.State != yarn.AppAccepted || report.Attempt == (yarn.AttemptID{}) {
		return "The ResourceManager is still taking the application in.", nil
	}
	if report.Unmanaged {
		return "The application waits for its unmanaged ApplicationMaster, which runs outside the cluster, to register.", nil
	}
	attempt, err := c.Attempt(ctx, report.Attempt)
	if err != nil || attempt.Master == (yarn.ContainerID{}) {
		return "", err
	}
	return fmt.Sprintf("The ApplicationMaster has its container, %s, but has not registered: "+
		"its node is fetching its files, or it is still starting.", attempt.Master), nil
}

// byGravity orders the causes, starting with those that hold up the most for the longest.
var byGravity = []WaitCause{
	WaitStorage, WaitNoHealthyNodes, WaitEmptyPartition, WaitNoCapacity, WaitLocality, WaitTooLarge, WaitGangTooLarge,
	WaitMasterLimit, WaitQueueFull, WaitUserLimit, WaitNodesFull, WaitContainersStarting, WaitUnknown, WaitNone,
}

func gravest(explanations ...Explanation) Explanation {
	return slices.MinFunc(explanations, func(a, b Explanation) int {
		return slices.Index(byGravity, a.Cause) - slices.Index(byGravity, b.Cause)
	})
}

func (c *Client) explain(ctx context.Context, web *rm.Client, report yarn.ApplicationReport, asks []ask) (Explanation, error) {
	state, err := c.survey(ctx, web, report)
	if err != nil {
		return Explanation{}, err
	}
	explanations := make([]Explanation, len(asks))
	for i, a := range asks {
		explanations[i] = state.explain(a)
	}
	return gravest(explanations...), nil
}

func explanation(report yarn.ApplicationReport, cause WaitCause, sentence string) Explanation {
	return Explanation{Cause: cause, Sentence: text.Line(sentence), Diagnostics: strings.TrimSpace(report.Diagnostics)}
}
