package client

import (
	"context"
	"fmt"
	"strings"

	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// RootQueue is the name of the queue that all others are below.
const RootQueue = "root"

// Queue describes a queue and all those below it. The name is a full path, or a last part that only
// one queue has. If there is no such queue, the error matches [yarn.ErrQueueNotFound].
func (c *Client) Queue(ctx context.Context, name string) (yarn.QueueReport, error) {
	info, err := c.queueMessage(ctx, name)
	if err != nil {
		return yarn.QueueReport{}, err
	}
	if info == nil {
		return yarn.QueueReport{}, c.queueNotFound(ctx, name)
	}
	return convert.Queue(info), nil
}

// queueMessage returns nil, and no error, for an unknown queue: so does the ResourceManager.
func (c *Client) queueMessage(ctx context.Context, name string) (*protocol.QueueInfo, error) {
	reply, err := c.stub.GetQueueInfo(ctx, &protocol.GetQueueInfoRequest{
		QueueName:          &name,
		IncludeChildQueues: new(true),
		Recursive:          new(true),
	})
	return reply.GetQueueInfo(), err
}

func (c *Client) queueNotFound(ctx context.Context, name string) error {
	root, err := c.queueMessage(ctx, RootQueue)
	if err != nil || root == nil {
		return fmt.Errorf("%w: %.100q", yarn.ErrQueueNotFound, name)
	}
	var paths, spellings []string
	for queue := range convert.Queue(root).All() {
		if len(queue.Children) == 0 {
			paths = append(paths, queue.Path)
			spellings = append(spellings, queue.Name, queue.Path)
		}
	}
	return fmt.Errorf("%w: %.100q%s; the cluster has %s", yarn.ErrQueueNotFound, name, text.DidYouMean(name, spellings), listNames(paths))
}

// QueueUsage returns what each queue holds in each partition, by the queue's path. It asks the
// ResourceManager's web service, because [Client.Queue] can count only the default partition. Under
// the Fair Scheduler, which has no partitions, it is empty.
func (c *Client) QueueUsage(ctx context.Context) (map[string]map[yarn.Partition]yarn.Resource, error) {
	web, closeWeb, err := c.webService()
	if err != nil {
		return nil, err
	}
	defer closeWeb()
	queues, err := web.Queues(ctx)
	if err != nil {
		return nil, err
	}
	usage := make(map[string]map[yarn.Partition]yarn.Resource, len(queues))
	for path, use := range queues {
		usage[path] = use.Partitions
	}
	return usage, nil
}

// QueueRights returns what the caller may do in each queue. The keys are the scheduler's names for
// them: full paths, except under an old Capacity Scheduler.
func (c *Client) QueueRights(ctx context.Context) (map[string]yarn.QueueRights, error) {
	reply, err := c.stub.GetQueueUserAcls(ctx, &protocol.GetQueueUserAclsInfoRequest{})
	if err != nil {
		return nil, err
	}
	byQueue := make(map[string]yarn.QueueRights)
	for _, info := range reply.GetQueueUserAcls() {
		var rights yarn.QueueRights
		for _, acl := range info.GetUserAcls() {
			rights.Submit = rights.Submit || acl == protocol.QueueACL_QACL_SUBMIT_APPLICATIONS
			rights.Administer = rights.Administer || acl == protocol.QueueACL_QACL_ADMINISTER_QUEUE
		}
		byQueue[info.GetQueueName()] = rights
	}
	return byQueue, nil
}

// listNames joins names from the cluster for an error message, and keeps that short.
func listNames(names []string) string {
	const most = 20
	list := strings.Join(names[:min(most, len(names))], ", ")
	if len(names) > most {
		list += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return text.Line(list)
}
