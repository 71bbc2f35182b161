package service

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/yarn"
)

// draft keeps the partition apart from the constraints, since YARN needs no handler for it.
func (p Placement) draft(list place) (partition yarn.Partition, constraints []plan.Constraint) {
	for i, c := range p.Constraints {
		at := list.item(i)
		constraints = append(constraints, c.draft(at)...)
		for _, label := range c.Partitions {
			if partition != "" && partition != yarn.PartitionOf(label) {
				at.in("node_partitions").fail("YARN can place a container in only one partition")
			}
			partition = yarn.PartitionOf(label)
		}
	}
	compound := len(constraints) > 1 || len(constraints) == 1 && len(constraints[0].Values) > 1
	if partition != "" && compound {
		list.fail("YARN can combine node_partitions only with one set of target_tags or one attribute value; use a queue whose default partition it is")
	}
	return partition, constraints
}

func (c Constraint) draft(at place) (constraints []plan.Constraint) {
	checkEnum(at.in("type"), c.Type, Affinity, AntiAffinity, Cardinality)
	checkEnum(at.in("scope"), c.Scope, ScopeNode, ScopeRack)
	if len(c.Tags)+len(c.Attributes)+len(c.Partitions) == 0 {
		at.fail("it needs target_tags, node_attributes or node_partitions")
	}
	if (c.Min != 0 || c.Max != 0) && (c.Type != Cardinality || len(c.Tags) == 0) {
		at.warn("min_cardinality and max_cardinality apply only to %s with target_tags", Cardinality)
	}
	if len(c.Tags) > 0 {
		constraints = append(constraints, c.onTags(at))
	}
	for _, name := range slices.Sorted(maps.Keys(c.Attributes)) {
		if name == "" || len(c.Attributes[name]) == 0 {
			at.in("node_attributes").in(name).fail("an attribute needs a name and at least one value")
		}
		// Beside tags, the type is about those, and the attributes pick the nodes to choose from.
		not := c.Type == AntiAffinity && len(c.Tags) == 0
		constraints = append(constraints, plan.Constraint{Attribute: name, Values: c.Attributes[name], Not: not})
	}
	return constraints
}

func (c Constraint) onTags(at place) plan.Constraint {
	p := plan.Constraint{Tags: c.Tags, Rack: c.Scope == ScopeRack}
	switch c.Type {
	case AntiAffinity:
	case Affinity:
		p.Min, p.Max = 1, -1
	case Cardinality:
		at.in("min_cardinality").checkRange(int64(c.Min), math.MaxInt32)
		if c.Max != 0 && c.Max < max(c.Min, 0) {
			at.in("max_cardinality").fail("it is below min_cardinality")
		}
		p.Min, p.Max = c.Min, cmp.Or(c.Max, -1)
	case "":
		at.in("type").fail("this field is required with target_tags")
	}
	return p
}
