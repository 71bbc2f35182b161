package amrmclient

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/amrmclient/internal/asks"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/yarn"
)

// defaultMemoryMB keeps a Go program's address space under a NodeManager's virtual memory check.
const defaultMemoryMB = 1024

// resolve checks s against the cluster, and fills in its defaults.
func (s RequestSpec) resolve(cluster Cluster) (asks.Spec, error) {
	if err := cluster.ResourceTypes.Check(s.Resource); err != nil {
		return asks.Spec{}, err
	}
	if strings.ContainsAny(string(s.Partition), "&|,*") {
		return asks.Spec{}, fmt.Errorf("%w %q: a request names one partition, not an expression", yarn.ErrInvalidPartition, s.Partition)
	}
	spec := asks.Spec{
		Shape: asks.Shape{
			Priority:         s.Priority,
			Partition:        s.Partition,
			Execution:        s.ExecutionType,
			EnforceExecution: s.EnforceExecutionType,
			Strict:           s.StrictLocality,
		},
		Hosts: slices.Clone(s.Hosts),
		Racks: slices.Clone(s.Racks),
		Tags:  slices.Clone(s.Tags),
	}
	var sizeErr, constraintErr error
	spec.Resource, sizeErr = s.size(cluster)
	if s.scheduling() {
		spec.Constraint, constraintErr = convert.FromConstraint(s.Constraint, s.Partition)
	}
	if err := cmp.Or(s.check(), sizeErr, constraintErr); err != nil {
		return asks.Spec{}, fmt.Errorf("%w: %w", yarn.ErrInvalidRequest, err)
	}
	return spec, nil
}

func (s RequestSpec) scheduling() bool { return len(s.Tags) > 0 || s.Constraint != nil }

func (s RequestSpec) check() error {
	placed := len(s.Hosts)+len(s.Racks) > 0
	switch {
	case s.Count < 0 || s.Count > math.MaxInt32:
		return fmt.Errorf("a count of %d", s.Count)
	case s.ExecutionType != yarn.ExecutionGuaranteed && s.ExecutionType != yarn.ExecutionOpportunistic:
		return fmt.Errorf("unknown execution type %v", s.ExecutionType)
	case s.StrictLocality && !placed:
		return errors.New("StrictLocality needs Hosts or Racks, or it would wait for ever")
	case s.ExecutionType == yarn.ExecutionOpportunistic && s.Partition.Label() != "":
		return errors.New("opportunistic containers cannot have a Partition, as their allocator ignores it")
	case s.scheduling() && placed:
		return errors.New("a request has Hosts and Racks, or Tags and a Constraint, but not both")
	case s.scheduling() && s.ExecutionType == yarn.ExecutionOpportunistic:
		return errors.New("opportunistic containers cannot have Tags or a Constraint")
	}
	for _, host := range s.Hosts {
		if err := checkPlace(host); err != nil || strings.HasPrefix(host, "/") {
			return fmt.Errorf("%q is not a host name", host)
		}
	}
	for _, rack := range s.Racks {
		if !strings.HasPrefix(rack, "/") {
			return fmt.Errorf("%q is not a rack name, which starts with a slash", rack)
		}
	}
	return nil
}

func checkPlace(name string) error {
	if name == "" || name == "*" {
		return fmt.Errorf("%w: %q is not a host or rack name", yarn.ErrInvalidRequest, name)
	}
	return nil
}

func (s RequestSpec) size(cluster Cluster) (yarn.Resource, error) {
	var size yarn.Resource
	if s.Profile != "" {
		var known bool
		if size, known = cluster.ResourceProfiles[s.Profile]; !known {
			names := slices.Sorted(maps.Keys(cluster.ResourceProfiles))
			return size, fmt.Errorf("no resource profile %q%s: the cluster has %s",
				s.Profile, text.DidYouMean(s.Profile, names), cmp.Or(strings.Join(names, ", "), "none"))
		}
		// The profile named "maximum" has no limit on custom types.
		if s.Profile == "maximum" && !cluster.MaxResource.IsZero() {
			size = size.Min(cluster.MaxResource)
		}
	}
	size = size.Override(s.Resource)
	size.MemoryMB, size.VCores = cmp.Or(size.MemoryMB, defaultMemoryMB), cmp.Or(size.VCores, 1)
	return size, checkSize(size, cluster.MaxResource)
}

// checkSize takes a zero limit for one that is not known.
func checkSize(size, limit yarn.Resource) error {
	for name, amount := range size.All() {
		if amount < 0 {
			return fmt.Errorf("%s is %d, which is below zero", name, amount)
		}
		if most := limit.Get(name); amount > most && !limit.IsZero() {
			return fmt.Errorf("%s is %d, above the maximum of %d for one container in this queue", name, amount, most)
		}
	}
	return nil
}
