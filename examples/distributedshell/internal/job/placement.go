package job

import (
	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/yarn"
)

// Placement says where the containers go, and whether they are guaranteed or opportunistic.
type Placement struct {
	Spec                            PlacementSpec
	Opportunistic, Enforce, Promote bool
}

// Refine adds the placement to the request for one task. The groups of a spec take the
// numbers in their order.
func (p *Placement) Refine(request *amrmclient.RequestSpec, number int) {
	if p.Opportunistic {
		request.ExecutionType = yarn.ExecutionOpportunistic
	}
	request.EnforceExecutionType = p.Enforce
	for _, group := range p.Spec.Groups {
		if number -= group.Count; number > 0 && group.Count > 0 {
			continue
		}
		request.Constraint = group.Constraint
		if group.Tag != "" {
			request.Tags = []string{group.Tag}
		}
		return
	}
}

// PlacementSpec is parsed on the command line, and again from the job's JSON.
type PlacementSpec struct {
	Text   string
	Groups []yarn.Placement
}

// MarshalText returns the spec as it was typed.
func (s PlacementSpec) MarshalText() ([]byte, error) { return []byte(s.Text), nil }

// UnmarshalText parses a spec such as "zk(3),NOTIN,NODE,zk".
func (s *PlacementSpec) UnmarshalText(text []byte) (err error) {
	if *s = (PlacementSpec{Text: string(text)}); s.Text != "" {
		s.Groups, err = yarn.ParsePlacementSpec(s.Text)
	}
	return err
}
