package applogs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/yarnkit/yarnkit/applogs/internal/logfile"
)

// With IFile, a rolling upload leaves a log on its node, and each later upload stores all of it
// again. The newest copy is the log. An earlier copy matters only if the program has since
// replaced the file, as log rotation does: it is then delivered as NAME~1, NAME~2 and so on.

// headSize is how much of two copies is compared to tell a grown file from a replaced one.
const headSize = 16 << 10

// copyID names one copy of a log by its aggregated file and its place in the walk of that file.
type copyID struct {
	url   string
	index int
}

// chooseCopies decides which copies to deliver, and under what names. It returns the files
// less those that could not be examined.
func (s *session) chooseCopies(ctx context.Context, files []nodeFile) ([]nodeFile, error) {
	type logCopy struct {
		id       copyID
		size     int64
		head     []byte
		replaced int // how many versions of the log came before
	}
	newest := map[logKey]logCopy{}
	s.pass.copyNames = map[copyID]string{}
	var examined []nodeFile
	for _, file := range files {
		if !file.holdsCopies() {
			examined = append(examined, file)
			continue
		}
		id := copyID{url: file.url}
		err := file.format.reader.Walk(file.Upload, func(log logfile.Log) error {
			id.index++
			c := s.containerOf(log, file)
			if c == nil || !s.wantsUpload(c, log.Name) && !c.isList(log.Name) {
				return nil
			}
			head, err := io.ReadAll(io.LimitReader(log.Content, headSize))
			key := logKey{c, log.Name}
			previous, found := newest[key]
			if found && log.Size >= previous.size && bytes.HasPrefix(head, previous.head) {
				delete(s.pass.copyNames, previous.id)
			} else if found {
				previous.replaced++
				s.pass.copyNames[previous.id] = fmt.Sprintf("%s~%d", log.Name, previous.replaced)
				if f := c.files[log.Name]; s.follow && f != nil && f.offset > 0 {
					c.rewritten = log.Name // What was followed on the node may be any of the versions.
				}
			}
			newest[key], s.pass.copyNames[id] = logCopy{id, log.Size, head, previous.replaced}, log.Name
			return err
		})
		// Damage and an unfinished upload show again, in the same place, when the logs are delivered.
		if err == nil || errors.Is(err, logfile.ErrCorrupt) || errors.Is(err, logfile.ErrUnfinished) {
			examined = append(examined, file)
		} else if err := s.nodeFileFailure(ctx, file, err); err != nil || s.pass.served {
			return nil, err
		}
	}
	return examined, nil
}

func (f nodeFile) holdsCopies() bool { return f.rolling && f.format.uploadsCopies }

// visitLogs walks a file, and leaves out the copies that [session.chooseCopies] did not choose.
// The name that visit gets is the one to deliver the log under.
func (s *session) visitLogs(file nodeFile, visit func(c *container, name string, log logfile.Log) error) error {
	id := copyID{url: file.url}
	return file.format.reader.Walk(file.Upload, func(log logfile.Log) error {
		id.index++
		c, name := s.containerOf(log, file), log.Name
		if c == nil {
			return nil
		}
		if file.holdsCopies() && (s.wantsUpload(c, name) || c.isList(name)) {
			if name = s.pass.copyNames[id]; name == "" {
				return nil
			}
		}
		return visit(c, name, log)
	})
}
