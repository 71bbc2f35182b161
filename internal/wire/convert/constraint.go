package convert

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// partitionAttribute is the attribute through which a constraint names a partition.
const partitionAttribute = "yarn_node_partition/"

var scopeNames = map[yarn.Scope]string{yarn.ScopeNode: "node", yarn.ScopeRack: "rack"}

// FromConstraint returns the wire form of c, confined to a partition if that is set. With
// neither it returns nil.
func FromConstraint(c yarn.Constraint, partition yarn.Partition) (*protocol.PlacementConstraint, error) {
	var m *protocol.PlacementConstraint
	if c != nil {
		var err error
		if m, err = constraint(c); err != nil {
			return nil, err
		}
	}
	if partition == "" {
		return m, nil
	}
	if m == nil {
		m = simpleConstraint("node", 1, math.MaxInt32)
	}
	if m.SimpleConstraint == nil {
		return nil, errors.New("a scheduler cannot combine a partition with AllOf or AnyOf; use a queue whose default partition it is")
	}
	m.SimpleConstraint.TargetExpressions = append(m.SimpleConstraint.TargetExpressions, attributeTarget(partitionAttribute, partition.Label()))
	return m, nil
}

func constraint(c yarn.Constraint) (*protocol.PlacementConstraint, error) {
	switch c := c.(type) {
	case yarn.Affinity:
		return tagConstraint(c.Scope, c.Tags, 1, math.MaxInt32)
	case yarn.AntiAffinity:
		return tagConstraint(c.Scope, c.Tags, 0, 0)
	case yarn.Cardinality:
		return tagConstraint(c.Scope, c.Tags, c.Min, c.Max)
	case yarn.HasAttribute:
		return attributeConstraint(c.Name, protocol.NodeAttributeOpCode_EQ, c.Value)
	case yarn.LacksAttribute:
		return attributeConstraint(c.Name, protocol.NodeAttributeOpCode_NE, c.Value)
	case yarn.AllOf:
		return compositeConstraint(protocol.CompositePlacementConstraint_AND, c)
	case yarn.AnyOf:
		return compositeConstraint(protocol.CompositePlacementConstraint_OR, c)
	default:
		return nil, fmt.Errorf("%T is not a constraint; use the types of package yarn as values", c)
	}
}

func tagConstraint(scope yarn.Scope, tags []string, least, most int) (*protocol.PlacementConstraint, error) {
	switch {
	case scopeNames[scope] == "":
		return nil, fmt.Errorf("unknown scope %d", scope)
	case len(tags) == 0:
		return nil, errors.New("a constraint names no tag")
	case least < 0 || most < least:
		return nil, fmt.Errorf("no count lies between %d and %d", least, most)
	}
	m := simpleConstraint(scopeNames[scope], int32(min(least, math.MaxInt32)), int32(min(most, math.MaxInt32)))
	for _, tag := range tags {
		namespace, name, err := splitTag(tag)
		if err != nil {
			return nil, err
		}
		m.SimpleConstraint.TargetExpressions = append(m.SimpleConstraint.TargetExpressions, &protocol.PlacementConstraintTarget{
			TargetType:   protocol.PlacementConstraintTarget_ALLOCATION_TAG.Enum(),
			TargetKey:    &namespace,
			TargetValues: []string{name},
		})
	}
	return m, nil
}

// splitTag checks the namespace, as a scheduler would only log a bad one and never grant.
func splitTag(tag string) (namespace, name string, err error) {
	slash := strings.LastIndexByte(tag, '/')
	namespace, name = "self", tag[slash+1:]
	if slash >= 0 {
		namespace = tag[:slash]
	}
	kind, argument, _ := strings.Cut(namespace, "/")
	plain := argument == "" && (kind == "self" || kind == "not-self" || kind == "all")
	named := argument != "" && (kind == "app-id" || kind == "app-tag")
	if name == "" || (!plain && !named) {
		return "", "", fmt.Errorf("%q is not a tag such as zk, all/zk, not-self/zk, app-tag/TAG/zk or app-id/ID/zk", tag)
	}
	return namespace, name, nil
}

func attributeConstraint(name string, operator protocol.NodeAttributeOpCode, value string) (*protocol.PlacementConstraint, error) {
	if name == "" {
		return nil, errors.New("a constraint names no attribute")
	}
	m := simpleConstraint("node", -1, -1, attributeTarget(name, value))
	m.SimpleConstraint.AttributeOpCode = &operator
	return m, nil
}

func attributeTarget(name, value string) *protocol.PlacementConstraintTarget {
	return &protocol.PlacementConstraintTarget{
		TargetType:   protocol.PlacementConstraintTarget_NODE_ATTRIBUTE.Enum(),
		TargetKey:    &name,
		TargetValues: []string{value},
	}
}

func simpleConstraint(scope string, least, most int32, targets ...*protocol.PlacementConstraintTarget) *protocol.PlacementConstraint {
	return &protocol.PlacementConstraint{SimpleConstraint: &protocol.SimplePlacementConstraint{
		Scope: &scope, MinCardinality: &least, MaxCardinality: &most, TargetExpressions: targets,
	}}
}

func compositeConstraint(kind protocol.CompositePlacementConstraint_CompositeType, children []yarn.Constraint) (*protocol.PlacementConstraint, error) {
	if len(children) == 0 {
		return nil, errors.New("an AllOf or AnyOf is empty")
	}
	composite := &protocol.CompositePlacementConstraint{CompositeType: &kind}
	for _, child := range children {
		m, err := constraint(child)
		if err != nil {
			return nil, err
		}
		composite.ChildConstraints = append(composite.ChildConstraints, m)
	}
	return &protocol.PlacementConstraint{CompositeConstraint: composite}, nil
}
