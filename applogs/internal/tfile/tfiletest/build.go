// Package tfiletest builds aggregated log files for tests that run without Hadoop.
package tfiletest

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"slices"
	"strconv"
)

const (
	magic = "\xd1\x11\xd3\x68\x91\xb5\xd7\xb6\x39\xdf\x41\x40\x92\xba\xe1\x50"
	// chunkSize is small so that small logs span chunks.
	chunkSize = 300
)

// Container is a container's id and its logs.
type Container struct {
	ID   string
	Logs []Log
}

// Log is one file.
type Log struct{ Name, Content string }

// Build returns a TFile with a block for each container. The codec is "none" or "gz".
func Build(codec string, containers ...Container) []byte {
	file := []byte(magic)
	addBlock := func(raw []byte) (region []byte) {
		stored := raw
		if codec == "gz" {
			var compressed bytes.Buffer
			w := zlib.NewWriter(&compressed)
			_, _ = w.Write(raw) // A buffer takes every write.
			_ = w.Close()
			stored = compressed.Bytes()
		}
		region = slices.Concat(varint(len(file)), varint(len(stored)), varint(len(raw)))
		file = append(file, stored...)
		return region
	}

	index := slices.Concat(text([]byte(codec)), varint(1+len(containers)))
	index = append(index, addBlock(slices.Concat(record("VERSION", []byte{0, 0, 0, 1}), record("APPLICATION_OWNER", utf("alice"))))...)
	for _, c := range containers {
		var value []byte
		for _, log := range c.Logs {
			value = slices.Concat(value, utf(log.Name), utf(strconv.Itoa(len(log.Content))), []byte(log.Content))
		}
		index = append(index, addBlock(record(c.ID, value))...)
	}
	region := addBlock(index)

	metaIndex := uint64(len(file))
	file = slices.Concat(file, varint(1), text([]byte("data:BCFile.index")), text([]byte(codec)), region)
	return append(binary.BigEndian.AppendUint64(file, metaIndex), "\x00\x01\x00\x00"+magic...)
}

func record(key string, value []byte) []byte {
	out := text(utf(key))
	for ; len(value) > chunkSize; value = value[chunkSize:] {
		out = append(append(out, varint(-chunkSize)...), value[:chunkSize]...)
	}
	return append(out, text(value)...)
}

func text(data []byte) []byte { return append(varint(len(data)), data...) }

func utf(s string) []byte { return append(binary.BigEndian.AppendUint16(nil, uint16(len(s))), s...) }

// varint always uses the four-byte form, which readers accept for any value that it can hold.
func varint(n int) []byte { return binary.BigEndian.AppendUint32([]byte{256 - 125}, uint32(int32(n))) }
