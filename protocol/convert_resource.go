package protocol

import (
	"math"

	"github.com/yarnkit/yarnkit/yarn"
)

// FromResource returns the message for r. The message names no units, so the daemon reads each
// amount in the unit that the cluster has configured for that type.
func FromResource(r yarn.Resource) *Resource {
	m := &Resource{Memory: &r.MemoryMB, VirtualCores: new(int32(max(math.MinInt32, min(math.MaxInt32, r.VCores))))}
	for name, amount := range r.All() {
		if !hasOwnField(name) {
			m.ResourceValueMap = append(m.ResourceValueMap, &ResourceInformation{Key: &name, Value: &amount})
		}
	}
	return m
}

// Value returns the amounts, which a daemon always sends in its own units. It is zero for a nil message.
func (m *Resource) Value() yarn.Resource {
	r := yarn.Resource{MemoryMB: m.GetMemory(), VCores: int64(m.GetVirtualCores())}
	for _, entry := range m.GetResourceValueMap() {
		if !hasOwnField(entry.GetKey()) {
			r = r.With(entry.GetKey(), entry.GetValue())
		}
	}
	return r
}

// hasOwnField reports whether Hadoop ignores the named type in the map.
func hasOwnField(name string) bool { return name == yarn.ResourceMemory || name == yarn.ResourceVCores }
