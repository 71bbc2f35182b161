// Package convert turns the ResourceManager's reports into the values of package yarn.
//
// Hadoop fills what it does not know with placeholders such as "N/A" and -1. They all become zero
// values here. Lists that Hadoop keeps in hash order are sorted.
package convert

import (
	"math"
	"time"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// Each converts every element of a list.
func Each[From, To any](list []From, convert func(From) To) []To {
	if len(list) == 0 {
		return nil
	}
	converted := make([]To, len(list))
	for i, element := range list {
		converted[i] = convert(element)
	}
	return converted
}

// ResourceTypes converts the cluster's list of types.
func ResourceTypes(list []*protocol.ResourceTypeInfo) yarn.ResourceTypes {
	types := make(yarn.ResourceTypes, len(list))
	for _, info := range list {
		types[info.GetName()] = yarn.Unit(info.GetUnits())
	}
	return types
}

// ResourceProfiles converts the cluster's named container sizes. They alone come in the units that
// the operator wrote, and are restated in those of types.
func ResourceProfiles(m *protocol.ResourceProfiles, types yarn.ResourceTypes) map[string]yarn.Resource {
	profiles := make(map[string]yarn.Resource)
	for _, entry := range m.GetResourceProfilesMap() {
		size := entry.GetResources().Value()
		for _, info := range entry.GetResources().GetResourceValueMap() {
			name := info.GetKey()
			if info.Units == nil || name == yarn.ResourceMemory || name == yarn.ResourceVCores {
				continue
			}
			amount, err := yarn.ConvertUnit(info.GetValue(), yarn.Unit(info.GetUnits()), types[name], yarn.RoundUp)
			if err != nil {
				amount = math.MaxInt64 // It overflowed: the ResourceManager has checked the units.
			}
			size = size.With(name, amount)
		}
		profiles[entry.GetName()] = size
	}
	return profiles
}

func text(s string) string {
	if s == "N/A" {
		return ""
	}
	return s
}

func instant(unixMillis int64) time.Time {
	if unixMillis <= 0 {
		return time.Time{}
	}
	return time.UnixMilli(unixMillis)
}

func amounts(memoryMB, vcores int64) yarn.Resource {
	return yarn.Resource{MemoryMB: memoryMB, VCores: vcores}
}
