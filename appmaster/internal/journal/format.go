// Package journal records the results of a pool's tasks, for the next attempt to replay.
//
// A journal is a folder of segments, each written once and whole, since [hadoopfs.FS] cannot
// append. A segment is text:
//
//	yarnkit journal 1
//	KEY RESULT
//	KEY RESULT
//	end CHECKSUM
//
// KEY is the first 16 bytes of the SHA-256 of a task's input, RESULT is one line of JSON, and
// CHECKSUM is the CRC-32 (IEEE) of all lines before it. KEY and CHECKSUM are in hexadecimal.
package journal

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

const (
	magic  = "yarnkit journal "
	header = magic + "1\n"
	suffix = ".journal"

	trailerStart = "end "
	keyDigits    = 2 * len(Key{})
	// maxResult is more than any pool accepts.
	maxResult = 64 << 20
)

// A Key stands for an input. The journal identifies tasks by it and not by their number, so an
// attempt may add them in any order.
type Key [16]byte

// KeyOf returns the key of an encoded input.
func KeyOf(input []byte) Key {
	sum := sha256.Sum256(input)
	return Key(sum[:len(Key{})])
}

func trailer(checksum uint32) string { return fmt.Sprintf("%s%08x\n", trailerStart, checksum) }

// A formatError is a segment that was read, and cannot be understood.
type formatError string

func (e formatError) Error() string { return string(e) }

const errDamaged = formatError("the segment is damaged")

// A scanner reads a segment in pieces, so that it never holds a long result.
type scanner struct {
	in       *bufio.Reader
	checksum uint32
}

// scan reads one segment, and passes each result to visit: in one piece if it is short, and
// otherwise in several. The pieces are valid only during the call. They can be trusted only once
// scan has returned nil, since the checksum comes last.
func scan(in *bufio.Reader, visit func(key Key, piece []byte, last bool)) error {
	s := scanner{in: in}
	if err := s.readHeader(); err != nil {
		return err
	}
	for {
		before := s.checksum
		line, whole, err := s.next()
		if err != nil {
			return err
		}
		if bytes.HasPrefix(line, []byte(trailerStart)) {
			return s.checkEnd(string(line) == trailer(before))
		}
		var key Key
		if len(line) < keyDigits+len(" x\n") || line[keyDigits] != ' ' {
			return errDamaged
		}
		if _, err := hex.Decode(key[:], line[:keyDigits]); err != nil {
			return errDamaged
		}
		line = line[keyDigits+1:]
		for size := len(line); !whole; size += len(line) {
			if size > maxResult {
				return errDamaged
			}
			visit(key, line, false)
			if line, whole, err = s.next(); err != nil {
				return err
			}
		}
		visit(key, line[:len(line)-1], true)
	}
}

// next returns a line with its line end, or as much of it as the buffer holds.
func (s *scanner) next() (line []byte, whole bool, err error) {
	line, err = s.in.ReadSlice('\n')
	s.checksum = crc32.Update(s.checksum, crc32.IEEETable, line)
	switch {
	case errors.Is(err, bufio.ErrBufferFull):
		return line, false, nil
	case err == io.EOF: // An error that wraps io.EOF is a broken connection, not the file's end.
		return nil, false, errDamaged
	default:
		return line, true, err
	}
}

func (s *scanner) readHeader() error {
	line, whole, err := s.next()
	if err != nil || string(line) == header {
		return err
	}
	if version, ours := bytes.CutPrefix(line, []byte(magic)); ours && whole {
		return formatError(fmt.Sprintf("the segment is of version %.20q, and this program reads version 1", version[:len(version)-1]))
	}
	return errDamaged
}

// checkEnd makes sure that nothing follows the trailer.
func (s *scanner) checkEnd(trailerMatches bool) error {
	switch _, err := s.in.ReadByte(); {
	case err == nil || !trailerMatches:
		return errDamaged
	case err == io.EOF: // As in next.
		return nil
	default:
		return err
	}
}
