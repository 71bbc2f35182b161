package yarn

// Constraint says where containers may go, in terms of the allocation tags of other containers
// or of node attributes. It is one of [Affinity], [AntiAffinity], [Cardinality], [HasAttribute],
// [LacksAttribute], [AllOf] and [AnyOf].
//
//	yarn.AllOf{
//		yarn.AntiAffinity{Tags: []string{"zk"}},
//		yarn.HasAttribute{Name: "nm.yarn.io/disk", Value: "ssd"},
//	}
//
// A tag means this application's containers unless it has a namespace: "all/zk", "not-self/zk",
// "app-tag/hbase/zk" or "app-id/application_1700000000000_0042/zk".
type Constraint interface{ isConstraint() }

// Scope is the set of nodes over which a constraint counts containers.
type Scope int

const (
	// ScopeNode counts those on the same node.
	ScopeNode Scope = iota
	// ScopeRack counts those in the same rack.
	ScopeRack
)

// Affinity places a container where each of the tags is already present.
type Affinity struct {
	Scope Scope
	Tags  []string
}

// AntiAffinity places a container where none of the tags is present.
type AntiAffinity struct {
	Scope Scope
	Tags  []string
}

// Cardinality places a container where each tag is on between Min and Max containers. The count
// leaves out the container being placed, so Max 1 allows two together.
type Cardinality struct {
	Scope    Scope
	Tags     []string
	Min, Max int
}

// HasAttribute places a container on a node whose attribute has the value. A name without a
// prefix is one that an administrator set (rm.yarn.io/); a NodeManager's own start with nm.yarn.io/.
type HasAttribute struct{ Name, Value string }

// LacksAttribute places a container on a node whose attribute is absent or has another value.
type LacksAttribute struct{ Name, Value string }

// AllOf holds where each of its constraints holds.
type AllOf []Constraint

// AnyOf holds where at least one of its constraints holds.
type AnyOf []Constraint

func (Affinity) isConstraint()       {}
func (AntiAffinity) isConstraint()   {}
func (Cardinality) isConstraint()    {}
func (HasAttribute) isConstraint()   {}
func (LacksAttribute) isConstraint() {}
func (AllOf) isConstraint()          {}
func (AnyOf) isConstraint()          {}
