package sasl

import (
	"fmt"
	"slices"
	"strings"
)

// A Level is a value of hadoop.rpc.protection. The numbers are the bits of
// RFC 4752's mask, and grow with the strength of the protection.
type Level uint8

// The levels of protection.
const (
	Authentication Level = 1 // the login is proven; what follows is plain
	Integrity      Level = 2 // every message is signed
	Privacy        Level = 4 // every message is signed and encrypted
)

var (
	allLevels  = Levels{Authentication, Integrity, Privacy}
	levelNames = map[Level]string{Authentication: "authentication", Integrity: "integrity", Privacy: "privacy"}
	qopNames   = map[Level]string{Authentication: "auth", Integrity: "auth-int", Privacy: "auth-conf"}
)

// String returns the level's name in hadoop.rpc.protection.
func (l Level) String() string { return levelNames[l] }

// Levels lists acceptable levels, the preferred one first. Empty means [Authentication].
type Levels []Level

// ParseLevels reads the comma-separated value of hadoop.rpc.protection.
func ParseLevels(text string) (Levels, error) { return ParseSetting("hadoop.rpc.protection", text) }

// ParseSetting is [ParseLevels] for the value of another key.
func ParseSetting(key, text string) (Levels, error) {
	var levels Levels
	for name := range strings.SplitSeq(text, ",") {
		if name = strings.TrimSpace(name); name == "" {
			continue
		}
		i := slices.IndexFunc(allLevels, func(l Level) bool { return strings.EqualFold(l.String(), name) })
		if i < 0 {
			return nil, fmt.Errorf("%s: %q is not authentication, integrity or privacy", key, name)
		}
		levels = append(levels, allLevels[i])
	}
	return levels, nil
}

// LevelsIn returns the levels whose bits are set in mask.
func LevelsIn(mask byte) Levels {
	return slices.DeleteFunc(slices.Clone(allLevels), func(l Level) bool { return mask&byte(l) == 0 })
}

// String returns the list as hadoop.rpc.protection spells it.
func (ls Levels) String() string { return ls.join(levelNames) }

// Choose returns the first of ls that the server offers. Failing that it takes
// an offer stronger than one of ls, and never one weaker than all of them.
func (ls Levels) Choose(offered Levels) (Level, error) {
	ls = ls.orDefault()
	for _, l := range ls {
		if slices.Contains(offered, l) {
			return l, nil
		}
	}
	for _, l := range allLevels {
		if l > slices.Min(ls) && slices.Contains(offered, l) {
			return l, nil
		}
	}
	return 0, &LevelError{Wanted: ls, Offered: offered}
}

// A LevelError reports a server whose levels are all weaker than those that the client accepts.
type LevelError struct{ Wanted, Offered Levels }

func (e *LevelError) Error() string {
	return fmt.Sprintf("hadoop.rpc.protection asks for %q, but the server offers only %q: use the cluster's own core-site.xml, or raise the level on the cluster", e.Wanted, e.Offered)
}

func (ls Levels) orDefault() Levels {
	if len(ls) == 0 {
		return Levels{Authentication}
	}
	return ls
}

func (ls Levels) join(names map[Level]string) string {
	parts := make([]string, len(ls))
	for i, l := range ls {
		parts[i] = names[l]
	}
	return strings.Join(parts, ",")
}

// parseQOP returns the known levels in a DIGEST-MD5 qop list.
func parseQOP(list string) Levels {
	if list == "" {
		return Levels{Authentication}
	}
	names := splitList(list)
	return slices.DeleteFunc(slices.Clone(allLevels), func(l Level) bool { return !slices.Contains(names, qopNames[l]) })
}
