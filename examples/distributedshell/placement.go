package main

import (
	"cmp"
	"errors"
	"flag"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/yarn"
)

// placement says where the containers go, and with what right to their resources.
type placement struct {
	Spec                            placementSpec
	Opportunistic, Enforce, Promote bool
}

func (p *placement) register(flags *flag.FlagSet) {
	flags.TextVar(&p.Spec, "placement_spec", placementSpec{},
		"tags, counts and `constraints`, as in zk(3),NOTIN,NODE,zk; the counts replace -num_containers")
	flags.Func("container_type", "the execution `type`: GUARANTEED (the default) or OPPORTUNISTIC", func(name string) error {
		if p.Opportunistic = name == "OPPORTUNISTIC"; !p.Opportunistic && name != "GUARANTEED" {
			return errors.New("must be GUARANTEED or OPPORTUNISTIC")
		}
		return nil
	})
	flags.BoolVar(&p.Enforce, "enforce_execution_type", false, "do not let the scheduler choose the other execution type")
	flags.BoolVar(&p.Promote, "promote_opportunistic_after_start", false, "make opportunistic containers guaranteed once they run")
}

func (p *placement) apply(o *options) error {
	if p.Spec.text != "" && p.Opportunistic {
		return errors.New("-placement_spec places guaranteed containers only")
	}
	total := 0
	for _, group := range p.Spec.groups {
		total += group.Count
	}
	o.job.Count = cmp.Or(total, o.job.Count) // an attribute test alone has no count
	return nil
}

// refine adds to the request for one task. The groups of a spec take the
// numbers in their order.
func (p *placement) refine(request *amrmclient.RequestSpec, number int) {
	if p.Opportunistic {
		request.ExecutionType = yarn.ExecutionOpportunistic
	}
	request.EnforceExecutionType = p.Enforce
	for _, group := range p.Spec.groups {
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

// placementSpec is parsed on the command line, and again from the job's JSON.
type placementSpec struct {
	text   string
	groups []yarn.Placement
}

func (s placementSpec) MarshalText() ([]byte, error) { return []byte(s.text), nil }

func (s *placementSpec) UnmarshalText(text []byte) (err error) {
	if *s = (placementSpec{text: string(text)}); s.text != "" {
		s.groups, err = yarn.ParsePlacementSpec(s.text)
	}
	return err
}
