package flags

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"strconv"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
)

// sizeFlags say how large the containers are.
type sizeFlags struct{ master, container size }

// A size is given by four flags. The list of resources beats the two amounts,
// and those beat the profile.
type size struct {
	name               string
	amounts            yarn.Resource
	resources, profile string
}

func (s *sizeFlags) register(flags *flag.FlagSet) {
	s.master.register(flags, "master", "the ApplicationMaster")
	s.container.register(flags, "container", "each container")
}

func (s *size) register(flags *flag.FlagSet, name, whom string) {
	s.name = name
	flags.Func(name+"_memory", "`MB` of memory for "+whom+" (default 1024)", positive(&s.amounts.MemoryMB))
	flags.Func(name+"_vcores", "`number` of virtual cores for "+whom+" (default 1)", positive(&s.amounts.VCores))
	flags.StringVar(&s.resources, name+"_resources", "", "`amounts` for "+whom+", as in memory-mb=2Gi,yarn.io/gpu=1")
	flags.StringVar(&s.profile, name+"_resource_profile", "", "`name` of the cluster's resource profile for "+whom)
}

// ResolveSizes sets the sizes of the containers. It asks the cluster what the names and units in
// the flags mean.
func (o *Options) ResolveSizes(ctx context.Context, rm *client.Client) (err error) {
	if o.Spec.Master.Resource, err = o.sizes.master.resolve(ctx, rm); err != nil {
		return err
	}
	o.Job.Size, err = o.sizes.container.resolve(ctx, rm)
	return err
}

func (s *size) resolve(ctx context.Context, rm *client.Client) (yarn.Resource, error) {
	var r yarn.Resource
	if s.resources != "" {
		types, err := rm.ResourceTypes(ctx)
		if err != nil {
			return r, err
		}
		if r, err = yarn.ParseResource(s.resources, types); err != nil {
			return r, fmt.Errorf("-%s_resources: %w", s.name, err)
		}
	}
	r = s.amounts.Override(r)
	if s.profile != "" {
		return rm.ResourceProfile(ctx, s.profile, r)
	}
	return yarn.Resource{MemoryMB: 1024, VCores: 1}.Override(r), nil
}

func positive(to *int64) func(string) error {
	return func(text string) (err error) {
		if *to, err = strconv.ParseInt(text, 10, 64); err != nil || *to < 1 {
			return errors.New("must be a whole number above 0")
		}
		return nil
	}
}
