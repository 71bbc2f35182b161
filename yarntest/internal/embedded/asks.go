package embedded

import (
	"strings"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/scheduler"
)

// readAsk validates an ask, even one for no containers, and rounds its size.
// A negative count passes, as it does on a real ResourceManager.
func (c *Cluster) readAsk(app *application, request *protocol.ResourceRequest) (scheduler.Ask, error) {
	ask := scheduler.Ask{
		Key:      scheduler.Key{Priority: request.GetPriority().GetPriority(), ID: request.GetAllocationRequestId()},
		Location: request.GetResourceName(),
		Count:    request.GetNumContainers(),
		Relax:    request.GetRelaxLocality(),
	}
	if request.ResourceName == nil || request.Capability == nil || request.Priority == nil {
		return ask, nullPointer.with("an ask needs a resource name, a capability and a priority")
	}
	size, err := c.types.decode(request.GetCapability())
	if err != nil {
		return ask, err
	}
	if err := c.checkSize(size); err != nil {
		return ask, err
	}
	ask.Size = c.scheduler.Round(size, c.types.amounts(c.config.MinResource), c.maximum)
	ask.Partition, err = c.partition(app, request)
	return ask, err
}

func (c *Cluster) checkSize(size scheduler.Amounts) error {
	const refused = "Invalid resource request! Cannot allocate containers as requested resource is "
	for i, kind := range c.types {
		if size[i] < 0 {
			return invalidRequest.with(refused+"less than 0! Requested resource type=[%s], Requested resource=%s", kind.name, c.types.value(size))
		}
		if size[i] > c.maximum[i] {
			return invalidRequest.with(refused+"greater than maximum allowed allocation. Requested resource type=[%s], Requested resource=%s, maximum allowed allocation=%s",
				kind.name, c.types.value(size), c.types.value(c.maximum))
		}
	}
	return nil
}

// partition gives an ask's label: its own, else the application's, else the
// queue's default. An empty label that is present means the default partition.
func (c *Cluster) partition(app *application, request *protocol.ResourceRequest) (string, error) {
	label, total := request.GetNodeLabelExpression(), request.GetResourceName() == scheduler.Anywhere
	if total && request.NodeLabelExpression == nil {
		label = app.spec.GetNodeLabelExpression()
		if app.spec.NodeLabelExpression == nil && app.queue != nil {
			label = app.queue.Default
		}
	}
	switch label = strings.TrimSpace(label); {
	case label == "":
		return "", nil
	case len(c.config.Partitions) == 0:
		return "", invalidLabel.with("Invalid resource request, node label not enabled but request contains label expression")
	case app.queue == nil: // the application is about to fail for its queue
		return label, nil
	}

	queue := app.queue
	switch _, known := c.config.Partitions[label]; {
	case !total:
		return "", invalidLabel.with("Invalid resource request, queue=%s specified node label expression in a resource request has resource name = %s",
			queue.Name, request.GetResourceName())
	case strings.Contains(label, "&&"):
		return "", invalidLabel.with("Invalid resource request, queue=%s specified more than one node label in a node label expression, node label expression = %s",
			queue.Name, label)
	case !queue.mayUse(label):
		return "", invalidLabel.with("Invalid resource request, queue=%s doesn't have permission to access all labels in resource request. labelExpression of resource request=%s. Queue labels=%s",
			queue.Name, label, strings.Join(queue.Partitions, ","))
	case !known:
		return "", invalidLabel.with("Invalid label resource request, cluster do not contain , label= %s", label)
	}
	return label, nil
}
