package yarn

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	maxPlacementText  = 64 << 10
	maxPlacementDepth = 32
)

var (
	placementHead    = regexp.MustCompile(`(?s)^([^(),=]+)\(\s*(\d+)\s*\)\s*(?:,(.*))?$`)
	oldPlacementHead = regexp.MustCompile(`(?i)=\s*\d+\s*,\s*(in|notin|cardinality)\s*,`)
	conjunction      = regexp.MustCompile(`(?is)^(and|or)\s*\((.*)\)$`)
	attributeTest    = regexp.MustCompile(`^([^!=(),]+)(!?=)([^!=()]+)$`)
)

// Placement is one entry of a placement spec: a number of containers, their tag and their
// constraint.
type Placement struct {
	// Tag is empty, and Count zero, for a spec that is one attribute test alone.
	Tag   string
	Count int
	// Constraint is nil for containers that only carry the tag.
	Constraint Constraint
}

// ParsePlacementSpec reads the text that Java's DistributedShell takes as -placement_spec:
//
//	zk(3),NOTIN,NODE,zk:hbase(5),AND(IN,RACK,zk:CARDINALITY,NODE,hbase,0,1):web(2),os=centos,rocky
//
// The text may have 64 KiB, and AND and OR may nest 32 deep.
func ParsePlacementSpec(text string) ([]Placement, error) {
	if len(text) > maxPlacementText {
		return nil, fmt.Errorf("a placement spec of %d bytes is above the limit of %d", len(text), maxPlacementText)
	}
	entries := splitOutsideBrackets(text)
	if len(entries) == 0 {
		return nil, errors.New("the placement spec is empty")
	}
	placements := make([]Placement, len(entries))
	for i, entry := range entries {
		var err error
		if placements[i], err = parsePlacement(entry, len(entries) == 1); err != nil {
			return nil, fmt.Errorf("placement %.200q: %w", entry, err)
		}
	}
	return placements, nil
}

func parsePlacement(entry string, alone bool) (p Placement, err error) {
	head := placementHead.FindStringSubmatch(entry)
	if head == nil {
		// Old releases wrote zk=3,NOTIN,NODE,zk, which must not pass for an attribute named zk.
		if !alone || !attributeTest.MatchString(entry) || oldPlacementHead.MatchString(entry) {
			return p, errors.New("want a tag and a count first, as in zk(3),NOTIN,NODE,zk")
		}
		p.Constraint, err = parseConstraint(entry, 0)
		return p, err
	}
	p.Tag = strings.TrimSpace(head[1])
	if p.Count, err = parseCount(head[2]); err != nil {
		return p, err
	}
	if constraint := strings.TrimSpace(head[3]); constraint != "" {
		p.Constraint, err = parseConstraint(constraint, 0)
	}
	return p, err
}

func parseConstraint(text string, depth int) (Constraint, error) {
	if match := conjunction.FindStringSubmatch(text); match != nil {
		return parseConjunction(match[1], match[2], depth+1)
	}
	if match := attributeTest.FindStringSubmatch(text); match != nil {
		return attributeConstraint(strings.TrimSpace(match[1]), match[2], commaList(match[3]))
	}
	words := commaList(text)
	if len(words) < 3 || strings.ContainsAny(text, "()=") {
		return nil, fmt.Errorf("%.100q is not a constraint such as NOTIN,NODE,zk or os=rocky", text)
	}
	scope := Scope(slices.Index([]string{"node", "rack"}, strings.ToLower(words[1])))
	if scope < 0 {
		return nil, fmt.Errorf("the scope is NODE or RACK, not %.100q", words[1])
	}
	switch strings.ToLower(words[0]) {
	case "in":
		return Affinity{Scope: scope, Tags: words[2:]}, nil
	case "notin":
		return AntiAffinity{Scope: scope, Tags: words[2:]}, nil
	case "cardinality":
		return parseCardinality(scope, words[2:])
	default:
		return nil, fmt.Errorf("the operator is IN, NOTIN or CARDINALITY, not %.100q", words[0])
	}
}

func parseConjunction(operator, operands string, depth int) (Constraint, error) {
	if depth > maxPlacementDepth {
		return nil, fmt.Errorf("AND and OR nest more than %d deep", maxPlacementDepth)
	}
	var children []Constraint
	for _, operand := range splitOutsideBrackets(operands) {
		child, err := parseConstraint(operand, depth)
		if err != nil {
			return nil, err
		}
		children = append(children, child)
	}
	switch {
	case len(children) == 0:
		return nil, fmt.Errorf("%s() holds no constraint", operator)
	case strings.EqualFold(operator, "and"):
		return AllOf(children), nil
	default:
		return AnyOf(children), nil
	}
}

func parseCardinality(scope Scope, words []string) (Constraint, error) {
	tags := len(words) - 2
	if tags < 1 {
		return nil, errors.New("CARDINALITY takes a scope, tags, a minimum and a maximum")
	}
	least, leastErr := parseCount(words[tags])
	most, mostErr := parseCount(words[tags+1])
	if err := errors.Join(leastErr, mostErr); err != nil {
		return nil, err
	}
	return Cardinality{Scope: scope, Tags: words[:tags], Min: least, Max: most}, nil
}

// attributeConstraint makes one test of each value, as a ResourceManager reads only the first of a list.
func attributeConstraint(name, operator string, values []string) (Constraint, error) {
	var tests []Constraint
	for _, value := range values {
		if operator == "=" {
			tests = append(tests, HasAttribute{Name: name, Value: value})
		} else {
			tests = append(tests, LacksAttribute{Name: name, Value: value})
		}
	}
	switch {
	case len(tests) == 0:
		return nil, fmt.Errorf("the attribute %.100q has no value", name)
	case len(tests) == 1:
		return tests[0], nil
	case operator == "=":
		return AnyOf(tests), nil
	default:
		return AllOf(tests), nil
	}
}

func parseCount(text string) (int, error) {
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0, fmt.Errorf("%.100q is not a count", text)
	}
	return int(n), nil
}

func commaList(text string) []string { return trimmed(strings.Split(text, ",")) }

func splitOutsideBrackets(text string) []string {
	var parts []string
	depth, start := 0, 0
	for i, r := range text {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth--
		case r == ':' && depth == 0:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return trimmed(append(parts, text[start:]))
}

// trimmed drops the blanks around each part, and the parts that are then empty.
func trimmed(parts []string) []string {
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
}
