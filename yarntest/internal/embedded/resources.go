package embedded

import (
	"maps"
	"slices"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/scheduler"
)

type resourceType struct {
	name string
	unit yarn.Unit
}

// A typeTable gives the meaning of each position in scheduler.Amounts.
type typeTable []resourceType

func newTypeTable(custom yarn.ResourceTypes) typeTable {
	table := typeTable{{yarn.ResourceMemory, "Mi"}, {yarn.ResourceVCores, ""}}
	for _, name := range slices.Sorted(maps.Keys(custom)) {
		if table.index(name) < 0 {
			table = append(table, resourceType{name, custom[name]})
		}
	}
	return table
}

func (t typeTable) index(name string) int {
	return slices.IndexFunc(t, func(r resourceType) bool { return r.name == name })
}

func (t typeTable) amounts(r yarn.Resource) scheduler.Amounts {
	amounts := make(scheduler.Amounts, len(t))
	for i, kind := range t {
		amounts[i] = r.Get(kind.name)
	}
	return amounts
}

func (t typeTable) value(amounts scheduler.Amounts) yarn.Resource {
	var r yarn.Resource
	for i, kind := range t {
		r = r.With(kind.name, amounts[i])
	}
	return r
}

// decode reads a size as a ResourceManager does. Memory and vcores in the map
// are ignored, an unknown type is dropped in silence, and units round down.
func (t typeTable) decode(r *protocol.Resource) (scheduler.Amounts, error) {
	amounts := make(scheduler.Amounts, len(t))
	amounts[scheduler.Memory], amounts[scheduler.VCores] = r.GetMemory(), int64(r.GetVirtualCores())
	for _, entry := range r.GetResourceValueMap() {
		i := t.index(entry.GetKey())
		if i <= scheduler.VCores {
			continue
		}
		amounts[i] = entry.GetValue()
		if entry.Units != nil {
			var err error
			if amounts[i], err = yarn.ConvertUnit(entry.GetValue(), yarn.Unit(entry.GetUnits()), t[i].unit, yarn.RoundDown); err != nil {
				return nil, illegalArgument.with("%v", err)
			}
		}
	}
	return amounts, nil
}

func (t typeTable) encode(amounts scheduler.Amounts) *protocol.Resource {
	r := &protocol.Resource{Memory: new(amounts[scheduler.Memory]), VirtualCores: new(int32(amounts[scheduler.VCores]))}
	for i, kind := range t {
		r.ResourceValueMap = append(r.ResourceValueMap, &protocol.ResourceInformation{
			Key: new(kind.name), Value: new(amounts[i]), Units: new(string(kind.unit)), Type: protocol.ResourceTypes_COUNTABLE.Enum(),
		})
	}
	return r
}

func (t typeTable) describe() []*protocol.ResourceTypeInfo {
	var infos []*protocol.ResourceTypeInfo
	for _, kind := range t {
		infos = append(infos, &protocol.ResourceTypeInfo{
			Name: new(kind.name), Units: new(string(kind.unit)), Type: protocol.ResourceTypes_COUNTABLE.Enum(),
		})
	}
	return infos
}
