package yarn

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"
)

// maxResourceText bounds the work that parsing can be made to do.
const maxResourceText = 16 << 10

var resourceEntry = regexp.MustCompile(`^\s*([^\s=\[\]]+)\s*=\s*(-?\d+(?:\.\d+)?)\s*([A-Za-z]*)\s*$`)

// ParseResource reads a list such as "memory-mb=2Gi,vcores=2,yarn.io/gpu=1", with or without
// square brackets around it. "memory" is another name for "memory-mb". A bare number is in the
// cluster's unit for that type, and one with a unit is converted to it, rounding up.
//
// A size may also be written as for the JVM or Spark: 6144m, 6g, 1.5g, 6GB and 6GiB are all
// binary. Hadoop's own k, M, G, T and P stay decimal, so 6G is 5723 MB.
//
// Names must be among types. With nil types any name passes, but only memory may have a unit.
func ParseResource(text string, types ResourceTypes) (Resource, error) {
	if len(text) > maxResourceText {
		return Resource{}, fmt.Errorf("a resource list of %d bytes is above the limit of %d", len(text), maxResourceText)
	}
	list := strings.TrimSpace(text)
	if strings.HasPrefix(list, "[") && strings.HasSuffix(list, "]") {
		list = list[1 : len(list)-1]
	}
	var r Resource
	seen := map[string]bool{}
	for entry := range strings.SplitSeq(list, ",") {
		if strings.TrimSpace(entry) == "" {
			continue
		}
		name, amount, err := parseResourceEntry(entry, types)
		if err != nil {
			return Resource{}, fmt.Errorf("resource %q: %w", entry, err)
		}
		if seen[name] {
			return Resource{}, fmt.Errorf("resource %q is given twice", name)
		}
		seen[name] = true
		r = r.With(name, amount)
	}
	return r, nil
}

func parseResourceEntry(entry string, types ResourceTypes) (name string, amount int64, err error) {
	match := resourceEntry.FindStringSubmatch(entry)
	if match == nil {
		return "", 0, errors.New("want a name and a whole amount, as in memory-mb=2Gi")
	}
	name, number, suffix := match[1], match[2], match[3]
	switch lower := strings.ToLower(name); lower {
	case "memory", ResourceMemory:
		name = ResourceMemory
	case ResourceVCores:
		name = lower
	}
	unit, err := types.unit(name)
	switch {
	case err != nil && types != nil:
		return "", 0, err
	case suffix == "" && strings.Contains(number, "."):
		return "", 0, errors.New("want a whole amount, or a unit as in 1.5Gi")
	case suffix == "":
		if amount, err = strconv.ParseInt(number, 10, 64); err != nil {
			return "", 0, errors.New("the amount is too large")
		}
		return name, amount, nil
	case err != nil:
		return "", 0, errors.New("the cluster's unit for this type is not known here, so give a bare number in that unit")
	}
	amount, err = convertTyped(number, suffix, unit)
	return name, amount, err
}

// String prints r as Hadoop does: <memory:4096, vCores:2, yarn.io/gpu: 1>.
func (r Resource) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "<memory:%d, vCores:%d", r.MemoryMB, r.VCores)
	for name, amount := range unpack(r.others) {
		fmt.Fprintf(&b, ", %s: %d", name, amount)
	}
	return b.String() + ">"
}

// MarshalText writes the list that [ParseResource] reads. It makes r usable with [flag.TextVar].
func (r Resource) MarshalText() ([]byte, error) {
	var text []byte
	for name, amount := range r.All() {
		text = fmt.Appendf(text, ",%s=%d", name, amount)
	}
	return text[1:], nil
}

// UnmarshalText is [ParseResource] with nil types.
func (r *Resource) UnmarshalText(text []byte) error {
	parsed, err := ParseResource(string(text), nil)
	if err == nil {
		*r = parsed
	}
	return err
}

// MarshalJSON writes an object of amounts by type name.
func (r Resource) MarshalJSON() ([]byte, error) { return json.Marshal(maps.Collect(r.All())) }

// UnmarshalJSON reads what [Resource.MarshalJSON] writes.
func (r *Resource) UnmarshalJSON(data []byte) error {
	var amounts map[string]int64
	if err := json.Unmarshal(data, &amounts); err != nil {
		return err
	}
	*r = Resource{}
	for name, amount := range amounts {
		*r = r.With(name, amount)
	}
	return nil
}
