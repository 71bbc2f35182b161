package plan

import (
	"math"

	"github.com/yarnkit/yarnkit/yarn"
)

// A Constraint is about either other containers, if it has Tags, or a node's attribute.
type Constraint struct {
	// From Min to Max containers with these tags are on the same node or rack. A Max of -1 is no limit.
	Tags []string `json:"tags,omitempty"`
	Rack bool     `json:"rack,omitempty"`
	Min  int      `json:"min,omitempty"`
	Max  int      `json:"max,omitempty"`

	// The node's Attribute has one of the Values, or with Not none of them.
	Attribute string   `json:"attribute,omitempty"`
	Values    []string `json:"values,omitempty"`
	Not       bool     `json:"not,omitempty"`
}

// Constraint returns all constraints as one, or nil.
func (c *Container) Constraint() yarn.Constraint {
	var all yarn.AllOf
	for _, constraint := range c.Constraints {
		all = append(all, constraint.forYARN())
	}
	switch len(all) {
	case 0:
		return nil
	case 1:
		return all[0]
	}
	return all
}

func (c Constraint) forYARN() yarn.Constraint {
	scope := yarn.ScopeNode
	if c.Rack {
		scope = yarn.ScopeRack
	}
	switch {
	case c.Attribute != "":
		return c.onAttribute()
	case c.Max == 0:
		return yarn.AntiAffinity{Scope: scope, Tags: c.Tags}
	case c.Min == 1 && c.Max < 0:
		return yarn.Affinity{Scope: scope, Tags: c.Tags}
	case c.Max < 0:
		c.Max = math.MaxInt32
	}
	return yarn.Cardinality{Scope: scope, Tags: c.Tags, Min: c.Min, Max: c.Max}
}

func (c Constraint) onAttribute() yarn.Constraint {
	var has yarn.AnyOf
	var lacks yarn.AllOf
	for _, value := range c.Values {
		has = append(has, yarn.HasAttribute{Name: c.Attribute, Value: value})
		lacks = append(lacks, yarn.LacksAttribute{Name: c.Attribute, Value: value})
	}
	// Only a simple constraint can be combined with a partition.
	switch {
	case c.Not && len(lacks) == 1:
		return lacks[0]
	case c.Not:
		return lacks
	case len(has) == 1:
		return has[0]
	}
	return has
}
