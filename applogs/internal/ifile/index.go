package ifile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/yarnkit/yarnkit/applogs/internal/logfile"
	"github.com/yarnkit/yarnkit/yarn"
)

// index says where the logs are.
type index struct {
	codec   string
	entries []entry // in the order stored
}

type entry struct {
	container            yarn.ContainerID
	name                 string
	offset, stored, size int64
}

// parseIndex reads a serialized IndexedLogsMeta. That holds a list of uploads, and each
// upload a map from container ids to lists of logs.
func parseIndex(serialized []byte) (index, error) {
	root, err := deserialize(serialized, maxIndexParts)
	if err != nil {
		return index{}, fmt.Errorf("%w: its index %w", logfile.ErrCorrupt, err)
	}
	var f fields
	parsed := index{codec: f.of(root, "compressName", kindString).text}
	for _, upload := range f.of(root, "logMetas", kindObject).items {
		// A map's items are its keys and values in turn. The keys, being strings, have no items.
		for _, logs := range f.of(upload, "logMetas", kindObject).items {
			for _, log := range logs.items {
				parsed.entries = append(parsed.entries, f.entry(log))
			}
		}
	}
	slices.SortStableFunc(parsed.entries, func(a, b entry) int { return cmp.Compare(a.offset, b.offset) })
	return parsed, f.err
}

// fields reads the fields of objects, and notes any that is wrong.
type fields struct{ err error }

func (f *fields) of(object *value, name string, want kind) *value {
	field := object.fields[name]
	if field == nil || field.kind != want || field.number < 0 {
		f.err = fmt.Errorf("%w: its index has no valid %s", logfile.ErrCorrupt, name)
		return null
	}
	return field
}

func (f *fields) entry(log *value) entry {
	container, err := yarn.ParseContainerID(f.of(log, "containerId", kindString).text)
	if err != nil {
		f.err = fmt.Errorf("%w: in its index, %w", logfile.ErrCorrupt, err)
	}
	return entry{
		container: container,
		name:      f.of(log, "fileName", kindString).text,
		offset:    f.of(log, "startIndex", kindNumber).number,
		stored:    f.of(log, "fileCompressedSize", kindNumber).number,
		size:      f.of(log, "fileSize", kindNumber).number,
	}
}
