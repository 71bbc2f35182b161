package ifile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/yarnkit/yarnkit/applogs/internal/logfile"
)

// This file reads the part of Java's object serialization that an index uses. It builds
// a tree of plain values, and gives no meaning to any class.

const (
	streamHeader = "\xac\xed\x00\x05"
	// firstHandle is the number by which a reference names the stream's first value.
	firstHandle = 0x7e0000
	// maxDepth bounds both nesting and inheritance. An index needs 7.
	maxDepth = 32

	tagNull      = 0x70
	tagReference = 0x71
	tagClass     = 0x72
	tagObject    = 0x73
	tagString    = 0x74
	tagBlock     = 0x77
	tagEnd       = 0x78
	tagEnum      = 0x7e

	// flagWritesItems marks a class, such as a collection, whose objects have more after their fields.
	flagWritesItems = 0x01
)

// primitiveSizes has the size of each type of field that is not an object.
var primitiveSizes = map[byte]int{'B': 1, 'Z': 1, 'C': 2, 'S': 2, 'I': 4, 'F': 4, 'J': 8, 'D': 8}

type kind int

const (
	kindNull kind = iota
	kindNumber
	kindString // or the name of an enum's constant
	kindObject
	kindClass
)

type value struct {
	kind   kind
	number int64
	text   string
	fields map[string]*value
	items  []*value // what a collection holds
	// layouts describes a class's objects: the part of each ancestor, and then its own.
	layouts []layout
}

var null = &value{}

type layout struct {
	fields      []fieldType
	writesItems bool
}

type fieldType struct {
	code byte
	name string
}

// decoder keeps its first error, after which it reads only zeros and nulls.
type decoder struct {
	rest []byte
	// handles holds what references may name. Objects stay null there: an index shares
	// none, and shared ones could make a small stream describe a huge tree.
	handles []*value
	depth   int
	room    int // how many more parts the tree may have
	err     error
}

// deserialize refuses a stream whose tree has more than maxParts values, fields and layouts.
func deserialize(stream []byte, maxParts int) (*value, error) {
	d := &decoder{rest: stream, room: maxParts}
	if string(d.take(len(streamHeader))) != streamHeader {
		return nil, errors.New("is not a serialized Java object")
	}
	root := d.value()
	return root, d.err
}

func (d *decoder) fail(format string, args ...any) *value {
	if d.err == nil {
		d.err = fmt.Errorf(format, args...)
	}
	d.rest = nil
	return null
}

// grow counts parts that the tree is about to keep.
func (d *decoder) grow(parts int) {
	if d.room -= parts; d.room < 0 {
		d.fail("is too large")
	}
}

func (d *decoder) take(n int) (data []byte) {
	if n > len(d.rest) {
		d.fail("is cut short")
		return nil
	}
	data, d.rest = d.rest[:n], d.rest[n:]
	return data
}

func (d *decoder) number(size int) (n int64) {
	for _, b := range d.take(size) {
		n = n<<8 | int64(b)
	}
	return n
}

func (d *decoder) text() string { return logfile.JavaString(d.take(int(d.number(2)))) }

// newHandle gives out the next handle, for a value that is yet to be read.
func (d *decoder) newHandle() int {
	d.handles = append(d.handles, null)
	return len(d.handles) - 1
}

func (d *decoder) value() *value {
	d.depth++
	defer func() { d.depth-- }()
	if d.depth > maxDepth {
		return d.fail("is too deep")
	}
	d.grow(1)
	switch tag := d.number(1); tag {
	case tagNull:
		return null
	case tagReference:
		handle := d.number(4) - firstHandle
		if handle < 0 || handle >= int64(len(d.handles)) || d.handles[handle] == null {
			return d.fail("refers to something that is not a string or class")
		}
		return d.handles[handle]
	case tagString:
		text := &value{kind: kindString, text: d.text()}
		d.handles = append(d.handles, text)
		return text
	case tagEnum:
		d.value() // its class
		handle := d.newHandle()
		constant := &value{kind: kindString, text: d.value().text}
		d.handles[handle] = constant
		return constant
	case tagClass:
		return d.class()
	case tagObject:
		return d.object()
	default:
		return d.fail("has the unknown tag %#x", tag)
	}
}

func (d *decoder) class() *value {
	d.text()  // its name
	d.take(8) // its serialVersionUID
	handle := d.newHandle()
	own := layout{writesItems: d.number(1)&flagWritesItems != 0}
	for n := d.number(2); n > 0 && d.err == nil; n-- {
		field := fieldType{code: byte(d.number(1)), name: d.text()}
		if primitiveSizes[field.code] == 0 {
			d.value() // the name of its class
		}
		d.grow(1)
		own.fields = append(own.fields, field)
	}
	d.items() // annotations
	parent := d.value()
	if len(parent.layouts) >= maxDepth {
		return d.fail("has a class with too many ancestors")
	}
	d.grow(len(parent.layouts))
	class := &value{kind: kindClass, layouts: append(slices.Clip(parent.layouts), own)}
	d.handles[handle] = class
	return class
}

func (d *decoder) object() *value {
	class := d.value()
	if class.kind != kindClass {
		return d.fail("has an object without a class")
	}
	d.newHandle()
	object := &value{kind: kindObject, fields: map[string]*value{}}
	for _, part := range class.layouts {
		for _, field := range part.fields {
			if d.err != nil {
				return null
			}
			if size := primitiveSizes[field.code]; size > 0 {
				d.grow(1)
				object.fields[field.name] = &value{kind: kindNumber, number: d.number(size)}
			} else {
				object.fields[field.name] = d.value()
			}
		}
		if part.writesItems {
			object.items = append(object.items, d.items()...)
		}
	}
	return object
}

// items reads values up to an end tag. It skips blocks, in which collections give their sizes.
func (d *decoder) items() (items []*value) {
	for len(d.rest) > 0 && d.rest[0] != tagEnd {
		if d.rest[0] == tagBlock {
			d.take(1)
			d.take(int(d.number(1)))
		} else {
			items = append(items, d.value())
		}
	}
	d.take(1)
	return items
}
