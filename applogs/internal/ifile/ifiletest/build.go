// Package ifiletest builds IFiles for tests that run without Hadoop.
package ifiletest

import (
	"bytes"
	"compress/zlib"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/yarnkit/yarnkit/yarn"
)

// Log is one file of one container.
type Log struct {
	Container     yarn.ContainerID
	Name, Content string
}

// Build returns the IFile that a node has written after the given uploads. The codec is
// "none" or "gz". With fewer uploads, it returns a prefix of the same bytes.
func Build(app yarn.ApplicationID, codec string, uploads ...[]Log) []byte {
	mark := sha256.Sum256([]byte(app.String()))
	file := mark[:]
	var described [][]byte
	for _, upload := range uploads {
		var byContainer [][]byte
		for _, log := range upload {
			stored := compress(codec, log.Content)
			entry := object(field{'J', "fileCompressedSize", long(len(stored))}, field{'J', "fileSize", long(len(log.Content))},
				field{'J', "startIndex", long(len(file))}, field{'L', "containerId", text(log.Container.String())}, field{'L', "fileName", text(log.Name)})
			byContainer = append(byContainer, text(log.Container.String()), collection(entry))
			file = append(file, stored...)
		}
		described = append(described, object(field{'L', "logMetas", collection(byContainer...)}))
		index := append([]byte("\xac\xed\x00\x05"), object(field{'L', "compressName", text(codec)}, field{'L', "logMetas", collection(described...)})...)
		file = slices.Concat(file, index, binary.BigEndian.AppendUint32(nil, uint32(len(index))), mark[:])
	}
	return file
}

// Progress returns the content of a node's "-checksum" file.
func Progress(name string, completeLength int) []byte {
	return slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(name))), []byte(name), long(completeLength))
}

func compress(codec, content string) []byte {
	if codec != "gz" {
		return []byte(content)
	}
	var compressed bytes.Buffer
	w := zlib.NewWriter(&compressed)
	_, _ = w.Write([]byte(content)) // A buffer takes every write.
	_ = w.Close()
	return compressed.Bytes()
}

type field struct {
	code  byte
	name  string
	value []byte
}

// objectStart is the tags of an object and of its class, and the class's name and version.
const objectStart = "\x73\x72\x00\x01C" + "12345678"

func object(fields ...field) []byte {
	class, values := append([]byte(objectStart), 2, 0, byte(len(fields))), []byte("\x78\x70")
	for _, f := range fields {
		class = append(append(class, f.code), text(f.name)[1:]...)
		if f.code == 'L' {
			class = append(class, text("Ljava/lang/Object;")...)
		}
		values = append(values, f.value...)
	}
	return append(class, values...)
}

func collection(items ...[]byte) []byte {
	return slices.Concat([]byte(objectStart+"\x03\x00\x00\x78\x70"+"\x77\x04size"), slices.Concat(items...), []byte{0x78})
}

func text(s string) []byte {
	return append(binary.BigEndian.AppendUint16([]byte{0x74}, uint16(len(s))), s...)
}

func long(n int) []byte { return binary.BigEndian.AppendUint64(nil, uint64(n)) }
