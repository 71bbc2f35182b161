package client

import (
	"context"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// Nodes lists the nodes that are in any of the states, sorted by id. With no states it lists all,
// even those that have left the cluster.
func (c *Client) Nodes(ctx context.Context, states ...yarn.NodeState) ([]yarn.NodeReport, error) {
	reply, err := c.stub.GetClusterNodes(ctx, &protocol.GetClusterNodesRequest{
		NodeStates: convert.Each(states, func(s yarn.NodeState) protocol.NodeState { return protocol.NodeState(s) }),
	})
	if err != nil {
		return nil, err
	}
	reports := convert.Each(reply.GetNodeReports(), convert.NodeReport)
	slices.SortFunc(reports, func(a, b yarn.NodeReport) int { return a.ID.Compare(b.ID) })
	return reports, nil
}

// Metrics counts the cluster's nodes by state.
func (c *Client) Metrics(ctx context.Context) (yarn.ClusterMetrics, error) {
	reply, err := c.stub.GetClusterMetrics(ctx, &protocol.GetClusterMetricsRequest{})
	return convert.ClusterMetrics(reply.GetClusterMetrics()), err
}

// Attributes lists the full names of the node attributes in use, sorted. One that an operator set
// starts with "rm.yarn.io/", and one that a NodeManager reports with "nm.yarn.io/".
func (c *Client) Attributes(ctx context.Context) ([]string, error) {
	reply, err := c.stub.GetClusterNodeAttributes(ctx, &protocol.GetClusterNodeAttributesRequest{})
	if err != nil {
		return nil, err
	}
	names := convert.Each(reply.GetNodeAttributes(), func(info *protocol.NodeAttributeInfo) string {
		return convert.AttributeName(info.GetAttributeKey())
	})
	slices.Sort(names)
	return names, nil
}

// NodeAttributes returns the attributes of the given hosts, or of all hosts if none is given. The
// result is keyed by host, and then by the attribute's full name.
func (c *Client) NodeAttributes(ctx context.Context, hosts ...string) (map[string]map[string]string, error) {
	reply, err := c.stub.GetNodesToAttributes(ctx, &protocol.GetNodesToAttributesRequest{Hostnames: hosts})
	if err != nil {
		return nil, err
	}
	byHost := make(map[string]map[string]string)
	for _, entry := range reply.GetNodesToAttributes() {
		byHost[entry.GetNode()] = convert.Attributes(entry.GetNodeAttributes())
	}
	return byHost, nil
}

// AttributeHosts returns the values of the named attributes, or of all if none is named. The result
// is keyed by the attribute's full name, and then by host. A name without a prefix means one that an
// operator set.
func (c *Client) AttributeHosts(ctx context.Context, names ...string) (map[string]map[string]string, error) {
	reply, err := c.stub.GetAttributesToNodes(ctx, &protocol.GetAttributesToNodesRequest{NodeAttributes: convert.Each(names, attributeKey)})
	if err != nil {
		return nil, err
	}
	byName := make(map[string]map[string]string)
	for _, entry := range reply.GetAttributesToNodes() {
		values := make(map[string]string)
		for _, value := range entry.GetNodeValueMap() {
			values[value.GetHostname()] = value.GetAttributeValue()
		}
		byName[convert.AttributeName(entry.GetNodeAttribute())] = values
	}
	return byName, nil
}

func attributeKey(fullName string) *protocol.NodeAttributeKey {
	if prefix, name, found := strings.Cut(fullName, "/"); found {
		return &protocol.NodeAttributeKey{AttributePrefix: &prefix, AttributeName: &name}
	}
	return &protocol.NodeAttributeKey{AttributePrefix: new(protocol.Default_NodeAttributeKey_AttributePrefix), AttributeName: &fullName}
}
