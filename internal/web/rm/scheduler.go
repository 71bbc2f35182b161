package rm

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/yarn"
)

type resource struct {
	Memory, VCores       int64
	ResourceInformations struct {
		ResourceInformation web.List[struct {
			Name  string
			Value int64
		}]
	}
}

func (r resource) value() yarn.Resource {
	value := yarn.Resource{MemoryMB: r.Memory, VCores: r.VCores}
	for _, amount := range r.ResourceInformations.ResourceInformation {
		value = value.With(amount.Name, amount.Value)
	}
	return value
}

// Request is a number of like containers that the scheduler has yet to grant.
type Request struct {
	Count     int
	Resource  yarn.Resource
	Partition yarn.Partition
	// Hosts and Racks, if there are any, are the only places that will do.
	Hosts, Racks []string
	// Constraint is the placement constraint in Hadoop's text form.
	Constraint string
}

// Pending returns what an application waits for, its ApplicationMaster's container included.
func (c *Client) Pending(ctx context.Context, app yarn.ApplicationID) ([]Request, error) {
	type entry struct {
		Priority            json.RawMessage // a number, but an object in Hadoop 2
		AllocationRequestID int64
		ResourceName        string
		Capability          resource
		NumContainers       int
		RelaxLocality       bool
		NodeLabelExpression string
		PlacementConstraint string
	}
	var reply struct {
		App struct{ ResourceRequests web.List[entry] }
	}
	if err := c.get(ctx, "/apps/"+app.String(), &reply); err != nil {
		return nil, err
	}

	// A request is an entry for any host, and others under the same key for the places
	// that it names. Those are mere preferences unless the first forbids relaxing them.
	type key struct {
		priority string
		id       int64
	}
	places := map[key][]string{}
	for _, e := range reply.App.ResourceRequests {
		if k := (key{string(e.Priority), e.AllocationRequestID}); e.ResourceName != "*" && e.NumContainers > 0 && e.RelaxLocality {
			places[k] = append(places[k], e.ResourceName)
		}
	}
	var requests []Request
	for _, e := range reply.App.ResourceRequests {
		if e.ResourceName != "*" || e.NumContainers <= 0 {
			continue
		}
		request := Request{
			Count: e.NumContainers, Resource: e.Capability.value(),
			Partition: yarn.PartitionOf(e.NodeLabelExpression), Constraint: e.PlacementConstraint,
		}
		for _, place := range places[key{string(e.Priority), e.AllocationRequestID}] {
			switch {
			case e.RelaxLocality:
			case strings.HasPrefix(place, "/"):
				request.Racks = append(request.Racks, place)
			default:
				request.Hosts = append(request.Hosts, place)
			}
		}
		requests = append(requests, request)
	}
	return requests, nil
}

// QueueUse is what one queue of the Capacity Scheduler holds.
type QueueUse struct {
	Partitions map[yarn.Partition]yarn.Resource
	// Users is each user's standing in the default partition.
	Users map[string]UserUse
}

// UserUse is what a user holds in a queue. The scheduler grants no more once it is past Limit.
type UserUse struct{ Used, Limit yarn.Resource }

type queue struct {
	QueueName, QueuePath string
	Queues               struct{ Queue web.List[queue] }
	Resources            usage
	Users                struct {
		User web.List[struct {
			Username          string
			Resources         usage
			UserResourceLimit resource
		}]
	}
}

type usage struct {
	ResourceUsagesByPartition web.List[struct {
		PartitionName  string
		Used, Reserved resource
	}]
}

// value leaves out what is only reserved, as the RPC protocol does.
func (u usage) value() map[yarn.Partition]yarn.Resource {
	used := map[yarn.Partition]yarn.Resource{}
	for _, p := range u.ResourceUsagesByPartition {
		used[yarn.PartitionOf(p.PartitionName)] = p.Used.value().Sub(p.Reserved.value())
	}
	return used
}

// Queues returns the use of each queue, by path. It is empty under other schedulers
// than the Capacity Scheduler.
func (c *Client) Queues(ctx context.Context) (map[string]QueueUse, error) {
	var reply struct{ Scheduler struct{ SchedulerInfo queue } }
	if err := c.get(ctx, "/scheduler", &reply); err != nil {
		return nil, err
	}
	uses := map[string]QueueUse{}
	if root := reply.Scheduler.SchedulerInfo; root.QueueName != "" {
		root.collect(root.QueueName, uses)
	}
	return uses, nil
}

// collect adds up the leaves, since the reply gives no figures for the root.
func (q queue) collect(path string, uses map[string]QueueUse) QueueUse {
	use := QueueUse{Partitions: map[yarn.Partition]yarn.Resource{}, Users: map[string]UserUse{}}
	if len(q.Queues.Queue) == 0 {
		use.Partitions = q.Resources.value()
	}
	for _, child := range q.Queues.Queue {
		for partition, used := range child.collect(cmp.Or(child.QueuePath, path+"."+child.QueueName), uses).Partitions {
			use.Partitions[partition] = use.Partitions[partition].Add(used)
		}
	}
	for _, user := range q.Users.User {
		use.Users[user.Username] = UserUse{user.Resources.value()[yarn.DefaultPartition], user.UserResourceLimit.value()}
	}
	uses[path] = use
	return use
}
