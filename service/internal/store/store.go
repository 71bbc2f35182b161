// Package store is a service's folder, through which its clients and its ApplicationMaster talk.
//
//	request-SEQUENCE-RANDOM.json               a change that a client wants
//	record-GENERATION-SERIAL-ATTEMPT.json      the service's state; the highest name counts
//	files/HASH-NAME                            uploaded files
//
// No file is ever replaced, and no two writers use one name. So no change can overwrite another, and
// the file system needs neither locks nor an atomic rename. The ApplicationMaster applies the requests
// in order, and answers them in its records. Each attempt takes a new generation, by which an
// earlier one that is still alive learns that it has been replaced.
package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/service/internal/controller"
	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// Version is the format of records and requests.
	Version = 1
	// maxFile is the most bytes that one may have.
	maxFile = 64 << 20

	requestPrefix, recordPrefix = "request-", "record-"
)

// ErrFormat matches the error for a file that this release cannot make sense of.
var ErrFormat = errors.New("unreadable service file")

// A Record is the state of a service, as one attempt saw it.
type Record struct {
	controller.Snapshot
	// Answers has an entry for each request that has been applied and not yet removed, by file name.
	Answers map[string]Answer `json:"answers,omitempty"`
}

// An Answer says what became of a request.
type Answer struct {
	Change int `json:"change,omitempty"`
	// Refusal says why it changed nothing.
	Refusal string `json:"refusal,omitempty"`
}

// A Folder is the folder of one service.
type Folder struct {
	FS  hadoopfs.FS
	Dir string
}

// A Listing has the file names of a folder's records and requests, oldest first.
type Listing struct{ Records, Requests []string }

// List finds the records and requests. A folder that does not exist has none.
func (f Folder) List(ctx context.Context) (l Listing, err error) {
	entries, err := f.FS.ReadDir(ctx, f.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	}
	for _, entry := range entries {
		switch {
		case !strings.HasSuffix(entry.Name, ".json"):
		case strings.HasPrefix(entry.Name, recordPrefix):
			l.Records = append(l.Records, entry.Name)
		case strings.HasPrefix(entry.Name, requestPrefix):
			l.Requests = append(l.Requests, entry.Name)
		}
	}
	return l, err
}

// Latest returns the name of the record that counts, or nothing.
func (l Listing) Latest() string { return last(l.Records) }

// NextGeneration returns the generation for a new attempt.
func (l Listing) NextGeneration() int { return numberAfter(recordPrefix, l.Latest()) + 1 }

func last(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return names[len(names)-1]
}

func numberAfter(prefix, name string) (n int) {
	_, _ = fmt.Sscanf(name, prefix+"%d", &n) // With no name, it is zero.
	return n
}

// RecordName returns the name for a record, which sorts after those with a lower generation or serial.
func RecordName(generation, serial int, by yarn.AttemptID) string {
	return fmt.Sprintf("%s%09d-%012d-%v.json", recordPrefix, generation, serial, by)
}

// Post adds a request after those in l, and returns its name.
func (f Folder) Post(ctx context.Context, l Listing, r plan.Request) (string, error) {
	name := fmt.Sprintf("%s%012d-%s.json", requestPrefix, numberAfter(requestPrefix, last(l.Requests))+1, rand.Text())
	return name, write(ctx, f, name, r)
}

// ReadRequest reads the request of that name.
func (f Folder) ReadRequest(ctx context.Context, name string) (plan.Request, error) {
	return read[plan.Request](ctx, f, name)
}

// WriteRecord stores a record under a name from [RecordName].
func (f Folder) WriteRecord(ctx context.Context, name string, r Record) error {
	return write(ctx, f, name, r)
}

// Remove removes a record or a request.
func (f Folder) Remove(ctx context.Context, name string) error {
	return f.FS.RemoveAll(ctx, path.Join(f.Dir, name))
}

type envelope[T any] struct {
	Version int `json:"version"`
	Content T   `json:"content"`
}

func write[T any](ctx context.Context, f Folder, name string, content T) error {
	data, err := json.Marshal(envelope[T]{Version, content})
	if err != nil {
		return err
	}
	return f.FS.Create(ctx, path.Join(f.Dir, name), bytes.NewReader(data), 0o600)
}

func read[T any](ctx context.Context, f Folder, name string) (content T, err error) {
	name = path.Join(f.Dir, name)
	file, err := f.FS.Open(ctx, name, 0, maxFile)
	if err != nil {
		return content, err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	if err != nil {
		return content, err
	}
	var e envelope[T]
	// A later version may fail to decode, but its number is read all the same.
	switch err := json.Unmarshal(data, &e); {
	case e.Version > Version:
		return content, fmt.Errorf("%w %s: it has the format %d, which needs a later release of yarnkit", ErrFormat, f.FS.URL(name), e.Version)
	case err != nil:
		return content, fmt.Errorf("%w %s: %w", ErrFormat, f.FS.URL(name), err)
	case e.Version != Version:
		return content, fmt.Errorf("%w %s: it has no version", ErrFormat, f.FS.URL(name))
	}
	return e.Content, nil
}

// A View is a folder at one moment.
type View struct {
	Listing
	Record
	// Next is what will be wanted once the requests that wait have been applied.
	Next plan.Wanted
}

// Read returns the folder's latest state. If that is still the earlier one, it costs one listing.
func (f Folder) Read(ctx context.Context, earlier View) (View, error) {
	v, err := earlier, error(nil)
	for {
		l, listErr := f.List(ctx)
		switch {
		case listErr != nil:
			return earlier, listErr
		case slices.Equal(l.Requests, v.Requests) && l.Latest() == v.Latest():
			return v, err
		}
		// A file may be removed while it is read. An error counts only if the next listing is the same.
		if v, err = f.view(ctx, l); err == nil {
			return v, nil
		}
	}
}

func (f Folder) view(ctx context.Context, l Listing) (v View, err error) {
	v.Listing = l
	if l.Latest() != "" {
		if v.Record, err = read[Record](ctx, f, l.Latest()); err != nil {
			return v, err
		}
	}
	v.Next = v.Wanted
	for _, name := range l.Requests {
		if _, answered := v.Answers[name]; answered {
			continue
		}
		// The ApplicationMaster refuses the same requests that are passed over here.
		switch request, err := f.ReadRequest(ctx, name); {
		case err == nil:
			_ = v.Next.Apply(request)
		case !errors.Is(err, ErrFormat):
			return v, err
		}
	}
	return v, nil
}
