package amrmclient

import (
	"context"
	"errors"
	"maps"
	"math"
	"time"

	"github.com/yarnkit/yarnkit/yarn"
)

// lookupTimeout bounds a query on the ResourceManager's client port. The client can work without the
// answer.
const lookupTimeout = 10 * time.Second

// Cluster is what the ResourceManager has last said about the cluster and this application.
type Cluster struct {
	Queue string
	// MaxResource is the most that one container may have of each type. Each amount may come from a
	// different node, so a container with the maximum of every type may fit nowhere. It is zero if the
	// reply to Register was lost.
	MaxResource yarn.Resource
	// Headroom is how much more the application may be granted now.
	Headroom yarn.Resource
	// Nodes counts the nodes. It does not drop to zero while they rejoin after a failover.
	Nodes int
	// Priority is the application's, which an administrator may change.
	Priority int32
	// ResourceTypes is empty before Hadoop 3.
	ResourceTypes yarn.ResourceTypes
	// ResourceProfiles is empty unless the cluster has resource profiles switched on.
	ResourceProfiles map[string]yarn.Resource
}

// Cluster returns the latest limits and headroom. It does no I/O, and is zero before Register.
func (c *Client) Cluster() Cluster {
	c.mu.Lock()
	defer c.mu.Unlock()
	cluster := c.cluster
	cluster.ResourceTypes, cluster.ResourceProfiles = maps.Clone(cluster.ResourceTypes), maps.Clone(cluster.ResourceProfiles)
	return cluster
}

// SetProgress sets the fraction of the work that is done, from 0 to 1. The next heartbeat carries it.
func (c *Client) SetProgress(fraction float64) {
	if math.IsNaN(fraction) {
		fraction = 0
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress = float32(min(1, max(0, fraction)))
}

// SetTrackingURL replaces the URL given to Register. Hadoop before 3.1 ignores it.
func (c *Client) SetTrackingURL(url string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.usable(); err != nil {
		return err
	}
	c.registration.TrackingUrl = &url
	c.resetBackoff()
	return nil
}

// lookUpCluster recovers what it can of a lost register reply.
func (c *Client) lookUpCluster(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	report, reportErr := c.lookups.Application(ctx, c.id.App)
	types, typesErr := c.lookups.ResourceTypes(ctx)
	profiles, profilesErr := c.lookups.ResourceProfiles(ctx)
	if errors.Is(profilesErr, yarn.ErrNotSupported) {
		profilesErr = nil
	}
	if err := errors.Join(reportErr, typesErr, profilesErr); err != nil {
		c.log.Warn("could not look up the cluster; requests for more than memory and vcores may be refused", "error", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cluster.Queue, c.cluster.ResourceTypes, c.cluster.ResourceProfiles = report.Queue, types, profiles
}
