package yarnfile

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/yarnkit/yarnkit/internal/text"
)

const (
	// MaxFaults is the number of faults after which decoding stops.
	MaxFaults = 10
	// maxExpanded bounds what aliases can make of a file. Each value costs its length and valueCost.
	maxExpanded, valueCost = 8 * MaxSize, 8
	maxMergeDepth, maxPath = 32, 1000
	maxItems               = 10_000
)

// Rules holds the fields that need special treatment, by struct type and name in the file.
type Rules map[reflect.Type]map[string]Rule

// A Rule treats one field. The zero Rule skips a field that the struct lacks.
type Rule struct {
	// Warn or Refuse is what to say of a field that the struct lacks, unless its value is empty.
	Warn, Refuse string
	// Means is the field for which this is another name.
	Means string
	// Rewrite changes the text of a field that the struct has, before it is decoded.
	Rewrite func(value string) (rewritten, warning string, err error)
}

// A Report is what decoding found.
type Report struct {
	Faults, Warnings []Note
	lines            map[string]int
}

// Has reports whether the file gives a value for a path such as components[0].update.max_surge.
func (r Report) Has(path string) bool { return r.lines[path] > 0 }

// Line returns the line of a path, or else of the nearest thing around it that the file has.
func (r Report) Line(path string) int {
	for path != "" && !r.Has(path) {
		path = path[:max(0, strings.LastIndexAny(path, ".["))]
	}
	return r.lines[path]
}

// Decode fills the struct that into points to. A null is the same as an absent field, and empty
// lists and maps become nil. No note quotes a value that is meant to be text, as it may be a secret.
func Decode(data []byte, into any, rules Rules) Report {
	root, fault := read(data)
	if fault != nil {
		return Report{Faults: []Note{*fault}}
	}
	d := decoder{Report: Report{lines: map[string]int{}}, rules: rules}
	d.value(root, reflect.ValueOf(into).Elem(), "", Rule{})
	return d.Report
}

type decoder struct {
	Report
	rules    Rules
	expanded int
}

func note(n *yaml.Node, path, message string) Note {
	if path != "" {
		message = fmt.Sprintf("%.200s: %s", path, message)
	}
	return Note{n.Line, text.Line(message)}
}

func (d *decoder) stopped() bool { return len(d.Faults) >= MaxFaults || d.expanded > maxExpanded }

func (d *decoder) fail(n *yaml.Node, path, format string, args ...any) {
	if !d.stopped() {
		d.Faults = append(d.Faults, note(n, path, fmt.Sprintf(format, args...)))
	}
}

// follow returns what n stands for, and counts it against the limit.
func (d *decoder) follow(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	cost := valueCost + len(n.Value)
	if d.expanded+cost > maxExpanded {
		d.fail(n, "", "aliases expand the file beyond the limit of %d MiB", maxExpanded>>20)
	}
	d.expanded += cost
	return n
}

var kindNames = map[yaml.Kind]string{yaml.MappingNode: "a map", yaml.SequenceNode: "a list", yaml.ScalarNode: "a single value"}

func (d *decoder) value(n *yaml.Node, v reflect.Value, path string, rule Rule) {
	want := yaml.ScalarNode
	if v.Kind() == reflect.Struct || v.Kind() == reflect.Map {
		want = yaml.MappingNode
	} else if v.Kind() == reflect.Slice {
		want = yaml.SequenceNode
	}
	switch n = d.follow(n); {
	case d.stopped() || isNull(n):
	case n.Style&yaml.TaggedStyle != 0 && n.Tag != "!!str":
		d.fail(n, path, "YAML tags are not supported; put text that starts with ! in quotes")
	case len(path) > maxPath:
		d.fail(n, path, "this is nested too deeply")
	case n.Kind != want:
		d.fail(n, path, "want %s, not %s", kindNames[want], kindNames[n.Kind])
	case v.Kind() == reflect.Struct:
		d.fields(n, v, path)
	case v.Kind() == reflect.Map:
		d.entries(n, v, path)
	case v.Kind() == reflect.Slice && len(n.Content) > maxItems:
		d.fail(n, path, "%d items are above the limit of %d", len(n.Content), maxItems)
	case v.Kind() == reflect.Slice:
		d.items(n, v, path)
	default:
		d.scalar(n, v, path, rule)
	}
}

func (d *decoder) items(n *yaml.Node, v reflect.Value, path string) {
	for i := 0; i < len(n.Content) && !d.stopped(); i++ {
		itemPath := fmt.Sprintf("%s[%d]", path, i)
		d.lines[itemPath] = n.Content[i].Line
		v.Grow(1)
		v.SetLen(i + 1)
		d.value(n.Content[i], v.Index(i), itemPath, Rule{})
	}
}

func (d *decoder) entries(n *yaml.Node, v reflect.Value, path string) {
	for _, p := range d.pairs(n, path, 0) {
		if v.IsNil() {
			v.Set(reflect.MakeMap(v.Type()))
		}
		entry, entryPath := reflect.New(v.Type().Elem()).Elem(), fmt.Sprintf("%s.%.200s", path, p.key.Value)
		d.lines[entryPath] = p.key.Line
		d.value(p.value, entry, entryPath, Rule{})
		v.SetMapIndex(reflect.ValueOf(p.key.Value), entry)
	}
}

func (d *decoder) fields(n *yaml.Node, v reflect.Value, path string) {
	fields := map[string]reflect.Value{}
	for field, value := range v.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "-" {
			fields[name] = value
		}
	}
	for _, p := range d.pairs(n, path, 0) {
		name, value := cmp.Or(d.rules[v.Type()][p.key.Value].Means, p.key.Value), d.follow(p.value)
		fieldPath := strings.TrimPrefix(path+"."+name, ".")
		field, known := fields[name]
		rule, special := d.rules[v.Type()][name]
		switch {
		case d.stopped():
		case known && d.Has(fieldPath):
			d.fail(p.key, fieldPath, "it is given under two names")
		case known && !isNull(value):
			d.lines[fieldPath] = p.key.Line
			d.value(value, field, fieldPath, rule)
		case known, strings.HasPrefix(name, "x-"): // Such fields are a place for anchors.
		case !special:
			d.fail(p.key, path, "unknown field %.60q%s", name, suggest(name, slices.Sorted(maps.Keys(fields))))
		case isEmpty(value):
		case rule.Refuse != "":
			d.fail(p.key, fieldPath, "%s", rule.Refuse)
		case rule.Warn != "":
			d.Warnings = append(d.Warnings, note(p.key, fieldPath, rule.Warn))
		}
	}
}

func suggest(name string, known []string) string {
	if hint := text.DidYouMean(name, known); hint != "" {
		return hint
	}
	return " (the fields here are " + strings.Join(known, ", ") + ")"
}

type pair struct{ key, value *yaml.Node }

// pairs returns a map's own entries, and then those of its merge keys that it does not override.
func (d *decoder) pairs(n *yaml.Node, path string, depth int) []pair {
	var own, merged []pair
	seen := map[string]int{}
	for i := 0; i < len(n.Content) && !d.stopped(); i += 2 {
		key, value := d.follow(n.Content[i]), n.Content[i+1]
		switch {
		case key.Kind != yaml.ScalarNode:
			d.fail(key, path, "a key must be a single value; put text that starts with { in quotes")
		case key.ShortTag() == "!!merge":
			merged = append(merged, d.merge(value, path, depth+1)...)
		case seen[key.Value] > 0:
			d.fail(key, path, "%.60q is given twice, first on line %d", key.Value, seen[key.Value])
		default:
			seen[key.Value] = key.Line
			own = append(own, pair{key, value})
		}
	}
	for _, p := range merged {
		if seen[p.key.Value] == 0 {
			seen[p.key.Value] = p.key.Line
			own = append(own, p)
		}
	}
	return own
}

func (d *decoder) merge(n *yaml.Node, path string, depth int) (merged []pair) {
	switch n = d.follow(n); {
	case d.stopped():
	case depth > maxMergeDepth:
		d.fail(n, path, "merges (<<) form a cycle, or are more than %d deep", maxMergeDepth)
	case n.Kind == yaml.MappingNode:
		return d.pairs(n, path, depth)
	case n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			merged = append(merged, d.merge(item, path, depth+1)...)
		}
	default:
		d.fail(n, path, "only maps can be merged (<<)")
	}
	return merged
}

func (d *decoder) scalar(n *yaml.Node, v reflect.Value, path string, rule Rule) {
	value, warning, err := n.Value, "", error(nil)
	if rule.Rewrite != nil {
		value, warning, err = rule.Rewrite(strings.TrimSpace(value))
	}
	if warning != "" {
		d.Warnings = append(d.Warnings, note(n, path, warning))
	}
	if err == nil {
		err = set(v, value)
	}
	if err != nil {
		d.fail(n, path, "%v", err)
	}
}

var booleans = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

func set(v reflect.Value, value string) error {
	if v.Kind() == reflect.String {
		v.SetString(value)
		return nil
	}
	value = strings.TrimSpace(value)
	if custom, ok := v.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return custom.UnmarshalText([]byte(value))
	}
	if v.Kind() == reflect.Bool {
		b, ok := booleans[strings.ToLower(value)]
		if !ok {
			return fmt.Errorf("want true or false, not %.40q", value)
		}
		v.SetBool(b)
		return nil
	}
	// Programs that hold all numbers as floats write 3 as 3.0.
	number, err := strconv.ParseInt(strings.TrimSuffix(value, ".0"), 10, v.Type().Bits())
	if errors.Is(err, strconv.ErrRange) {
		return fmt.Errorf("%.40s is out of range", value)
	} else if err != nil {
		return fmt.Errorf("want a whole number, not %.40q", value)
	}
	v.SetInt(number)
	return nil
}
