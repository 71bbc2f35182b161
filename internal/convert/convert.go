// Package convert turns the ResourceManager's reports into the values of package yarn.
//
// Hadoop fills what it does not know with placeholders such as "N/A" and -1. They all become zero
// values here. Lists that Hadoop keeps in hash order are sorted.
package convert

import (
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

// ResourceProfiles converts the cluster's named container sizes.
func ResourceProfiles(m *protocol.ResourceProfiles) map[string]yarn.Resource {
	profiles := make(map[string]yarn.Resource)
	for _, entry := range m.GetResourceProfilesMap() {
		profiles[entry.GetName()] = entry.GetResources().Value()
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
