package yarn

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/internal/text"
)

// ResourceTypes are the types that a cluster counts, each with the unit of its amounts. Memory
// and vcores are always known, whether listed or not.
type ResourceTypes map[string]Unit

// Check returns an error that matches [ErrUnknownResource] if r holds a type that is not listed. A
// ResourceManager would silently drop that type from the request.
func (types ResourceTypes) Check(r Resource) error {
	for name := range unpack(r.others) {
		if _, err := types.unit(name); err != nil {
			return err
		}
	}
	return nil
}

func (types ResourceTypes) unit(name string) (Unit, error) {
	switch name {
	case ResourceMemory:
		return "Mi", nil
	case ResourceVCores:
		return "", nil
	}
	if unit, known := types[name]; known {
		return unit, nil
	}
	if len(types) == 0 {
		return "", fmt.Errorf("%w %q: the cluster lists no resource types, which came with Hadoop 3", ErrUnknownResource, name)
	}
	names := slices.Sorted(maps.Keys(types))
	return "", fmt.Errorf("%w %q%s: the cluster has %s", ErrUnknownResource, name, text.DidYouMean(name, names), strings.Join(names, ", "))
}
