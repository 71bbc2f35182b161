package hadoopfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/yarnkit/yarnkit/internal/pace"
)

// maxAlternatives bounds what the braces of one pattern may expand to.
const maxAlternatives = 10_000

// Glob returns the names that match an absolute pattern, sorted. No match is no
// error, but a folder that cannot be listed is, so the result is never short.
//
// The syntax is Hadoop's: that of [path.Match], "[!a]" for "[^a]", and alternatives
// in braces, as in "/logs/{2025,2026}-*/part-?". The error for a malformed pattern
// matches [path.ErrBadPattern].
func Glob(ctx context.Context, fsys FS, pattern string) ([]string, error) {
	alternatives, err := parsePattern(pattern)
	if err != nil {
		return nil, fmt.Errorf("%q: %w", pattern, err)
	}
	var names []string
	for _, elements := range alternatives {
		// The folders before the first wildcard need no looking at.
		dir := "/"
		for ; len(elements) > 1 && !hasWildcard(elements[0]); elements = elements[1:] {
			dir = path.Join(dir, elements[0])
		}
		if names, err = appendMatches(ctx, fsys, names, dir, elements); err != nil {
			return nil, err
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// appendMatches adds the names below dir that match the rest of a pattern.
func appendMatches(ctx context.Context, fsys FS, names []string, dir string, elements []string) ([]string, error) {
	entries, err := matchingEntries(ctx, fsys, dir, elements[0])
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return names, nil
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name)
		if len(elements) == 1 {
			names = append(names, name)
		} else if err == nil && !entry.Mode.IsRegular() {
			names, err = appendMatches(ctx, fsys, names, name, elements[1:])
		}
	}
	return names, err
}

func matchingEntries(ctx context.Context, fsys FS, dir, element string) ([]FileInfo, error) {
	if err := pace.ContextError(ctx); err != nil {
		return nil, err
	}
	if !hasWildcard(element) {
		info, err := fsys.Stat(ctx, path.Join(dir, element))
		if err != nil {
			return nil, err
		}
		info.Name = element
		return []FileInfo{info}, nil
	}
	entries, err := fsys.ReadDir(ctx, dir)
	return slices.DeleteFunc(entries, func(entry FileInfo) bool {
		matches, _ := path.Match(element, entry.Name) // parsePattern has checked the syntax.
		return !matches
	}), err
}

func hasWildcard(element string) bool { return strings.ContainsAny(element, `*?[\`) }

// parsePattern returns, for each alternative, the elements of its path in the syntax of [path.Match].
func parsePattern(pattern string) ([][]string, error) {
	if !path.IsAbs(pattern) {
		return nil, fmt.Errorf("%w: it is not an absolute path", path.ErrBadPattern)
	}
	var alternatives [][]string
	for pending := []string{pattern}; len(pending) > 0; {
		next := pending[0]
		choices, err := expandFirstBraces(next)
		if pending = append(pending[1:], choices...); err != nil {
			return nil, err
		}
		if len(alternatives)+len(pending) > maxAlternatives {
			return nil, fmt.Errorf("%w: its braces make more than %d alternatives", path.ErrBadPattern, maxAlternatives)
		}
		if choices != nil {
			continue
		}
		next = strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, "[!", "[^").Replace(next)
		elements := strings.Split(path.Clean(next)[1:], "/")
		for _, element := range elements {
			if _, err := path.Match(element, ""); err != nil {
				return nil, err
			}
		}
		alternatives = append(alternatives, elements)
	}
	return alternatives, nil
}

// expandFirstBraces turns "a{b,c}{d}" into "ab{d}" and "ac{d}". It returns nil if there are no braces.
func expandFirstBraces(pattern string) ([]string, error) {
	var cuts []int // where the opening brace and its commas are
	depth := 0
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '{' && depth == 0, c == ',' && depth == 1:
			cuts, depth = append(cuts, i), 1
		case c == '{':
			depth++
		case c == '}' && depth > 1:
			depth--
		case c == '}' && depth == 1:
			var choices []string
			for n, end := range append(cuts[1:], i) {
				choices = append(choices, pattern[:cuts[0]]+pattern[cuts[n]+1:end]+pattern[i+1:])
			}
			return choices, nil
		}
	}
	if depth > 0 {
		return nil, fmt.Errorf("%w: a { is not closed", path.ErrBadPattern)
	}
	return nil, nil
}
