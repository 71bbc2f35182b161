package flags

import (
	"cmp"
	"errors"
	"flag"

	"github.com/yarnkit/yarnkit/examples/distributedshell/internal/job"
)

func (o *Options) registerPlacement(flags *flag.FlagSet) {
	p := &o.Job.Placement
	flags.TextVar(&p.Spec, "placement_spec", job.PlacementSpec{},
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

func (o *Options) applyPlacement() error {
	p := &o.Job.Placement
	if p.Spec.Text != "" && p.Opportunistic {
		return errors.New("-placement_spec places guaranteed containers only")
	}
	total := 0
	for _, group := range p.Spec.Groups {
		total += group.Count
	}
	o.Job.Count = cmp.Or(total, o.Job.Count) // an attribute test alone has no count
	return nil
}
