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
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
)

const (
	magic  = "yarnkit journal "
	header = magic + "1\n"
	suffix = ".journal"

	keyDigits   = 2 * len(Key{})
	trailerSize = len("end 00000000\n")
)

var errDamaged = errors.New("the segment is damaged")

// A Key stands for an input. Tasks are known by it and not by their number, so an attempt may add
// them in any order.
type Key [16]byte

// KeyOf returns the key of an encoded input.
func KeyOf(input []byte) Key {
	sum := sha256.Sum256(input)
	return Key(sum[:len(Key{})])
}

func appendRecord(records []byte, key Key, result []byte) []byte {
	records = append(hex.AppendEncode(records, key[:]), ' ')
	return append(append(records, result...), '\n')
}

func seal(records []byte) []byte {
	segment := make([]byte, 0, len(header)+len(records)+trailerSize)
	segment = append(append(segment, header...), records...)
	return append(segment, trailer(segment)...)
}

func trailer(body []byte) string { return fmt.Sprintf("end %08x\n", crc32.ChecksumIEEE(body)) }

// A record locates a result in its segment.
type record struct {
	key          Key
	offset, size int
}

func parse(segment []byte) ([]record, error) {
	first, _, whole := bytes.Cut(segment, []byte("\n"))
	if version, ours := bytes.CutPrefix(first, []byte(magic)); ours && whole && string(version) != "1" {
		return nil, fmt.Errorf("the segment is of version %.20q, and this program reads version 1", version)
	}
	end := len(segment) - trailerSize
	if end < len(header) || !bytes.HasPrefix(segment, []byte(header)) || string(segment[end:]) != trailer(segment[:end]) {
		return nil, errDamaged
	}
	var records []record
	offset := len(header)
	for line := range bytes.Lines(segment[offset:end]) {
		r := record{offset: offset + keyDigits + 1, size: len(line) - keyDigits - 2}
		if r.size < 1 || line[keyDigits] != ' ' {
			return nil, errDamaged
		}
		if _, err := hex.Decode(r.key[:], line[:keyDigits]); err != nil {
			return nil, errDamaged
		}
		records, offset = append(records, r), offset+len(line)
	}
	return records, nil
}
