// Package ifile reads Hadoop's indexed format of aggregated logs, IFile.
//
// A file starts with a mark, the SHA-256 of the application's id. Each upload then
// appends its logs, each compressed by itself, an index of all uploads so far, the
// index's length, and the mark again.
package ifile

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/yarnkit/yarnkit/applogs/internal/logfile"
)

const (
	markSize   = sha256.Size
	footerSize = 4 + markSize
	// maxIndex holds about a million logs of one node.
	maxIndex = 64 << 20
	// maxIndexParts bounds memory, since a part can take less room in the file than once read.
	maxIndexParts = 8 << 20

	// progressSuffix ends the name of the file in which a node notes, before a rolling
	// upload, how much of its IFile is complete. Despite its name it holds no checksum.
	progressSuffix = "-checksum"
	maxProgress    = 4 << 10
)

// Format is the IFile format.
type Format struct{}

// Walk implements [logfile.Format]. A damaged log does not keep the others from being
// visited, and an unfinished upload does not hide the uploads before it. The error
// comes at the end.
func (Format) Walk(upload logfile.Upload, visit func(logfile.Log) error) error {
	mark := sha256.Sum256([]byte(upload.App.String()))
	err := walk(upload.File, mark[:], visit)
	if !errors.Is(err, logfile.ErrUnfinished) {
		return err
	}
	complete, progressErr := completeLength(upload)
	if complete > 0 {
		upload.Size = complete
		progressErr = walk(upload.File, mark[:], visit)
	}
	if progressErr != nil {
		return progressErr
	}
	return err
}

// walk visits the logs in the index at the file's end.
func walk(file logfile.File, mark []byte, visit func(logfile.Log) error) error {
	file, err := file.WithTail()
	if err != nil {
		return err
	}
	serialized, err := readIndex(file, mark)
	if err != nil {
		return err
	}
	index, err := parseIndex(serialized)
	if err != nil {
		return err
	}
	stream := &stream{file: file}
	defer stream.close()
	var damage error
	for _, entry := range index.entries {
		content := &content{stream: stream, codec: index.codec, entry: entry}
		err := visit(logfile.Log{Container: entry.container, Name: entry.name, Size: entry.size, Content: content})
		if err != nil && !errors.Is(err, logfile.ErrCorrupt) {
			return err
		}
		if err != nil && damage == nil {
			damage = fmt.Errorf("%s of %s: %w", entry.name, entry.container, err)
		}
	}
	return damage
}

func readIndex(file logfile.File, mark []byte) ([]byte, error) {
	if file.Size < markSize+footerSize {
		return nil, explainMissingMark(file, mark)
	}
	footer, err := file.Bytes(file.Size-footerSize, footerSize)
	if err != nil {
		return nil, err
	}
	if !bytes.HasSuffix(footer, mark) {
		return nil, explainMissingMark(file, mark)
	}
	length := int64(binary.BigEndian.Uint32(footer))
	if length > maxIndex {
		return nil, fmt.Errorf("%w: its index claims %d bytes, and the limit is %d", logfile.ErrCorrupt, length, maxIndex)
	}
	return file.Bytes(file.Size-footerSize-length, length)
}

// explainMissingMark returns the error for a file that does not end as it should. Nodes
// write an IFile under its final name, so that may only mean that they are still at it.
func explainMissingMark(file logfile.File, mark []byte) error {
	head, err := file.Bytes(0, min(file.Size, markSize))
	if err != nil {
		return err
	}
	if !bytes.HasPrefix(mark, head) {
		return fmt.Errorf("%w: it is not an IFile of this application", logfile.ErrCorrupt)
	}
	return logfile.ErrUnfinished
}

// completeLength returns how long the file was before the upload that is in progress,
// or 0 if its node does not say.
func completeLength(upload logfile.Upload) (int64, error) {
	// The file is host_port_time, and its node's note is host_port-checksum.
	node := upload.Name[:max(0, strings.LastIndexByte(upload.Name, '_'))]
	progress, found := upload.Folder[node+progressSuffix]
	if !found || progress.Size > maxProgress {
		return 0, nil
	}
	note, err := progress.Bytes(0, progress.Size)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil // The upload has ended since the folder was listed.
	}
	if err != nil {
		return 0, err
	}
	name := append(binary.BigEndian.AppendUint32(nil, uint32(len(upload.Name))), upload.Name...)
	length, found := bytes.CutPrefix(note, name)
	if !found || len(length) != 8 || binary.BigEndian.Uint64(length) > uint64(upload.Size) {
		return 0, nil
	}
	return int64(binary.BigEndian.Uint64(length)), nil
}
