package ccache

import (
	"encoding/binary"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/yarn"
)

// fileHeader starts a cache file of version 4 that has no optional fields. The owner's
// principal follows it, and then the credentials. Every kind of cache holds those same records.
const fileHeader = "\x05\x04\x00\x00"

// Contents is what a cache holds.
type Contents struct {
	Owner       Principal
	Credentials []Credential
}

// Principal is a Kerberos name. Slashes join the parts of Name.
type Principal struct{ Name, Realm string }

// Credential is a ticket for one service, with its session key.
type Credential struct {
	Service Principal
	KeyType int32
	Key     yarn.Secret
	End     time.Time
	Ticket  []byte // in DER
}

// parse reads a cache file. gokrb5's reader would allocate whatever lengths a damaged one states.
func parse(data []byte) (Contents, error) {
	if len(data) < 2 || data[0] != 5 || data[1] < 1 || data[1] > 4 {
		return Contents{}, ErrDamaged
	}
	d := decoder{rest: data[2:], version: data[1], order: binary.BigEndian}
	switch d.version {
	case 1, 2:
		d.order = binary.NativeEndian
	case 4:
		d.take(uint32(d.uint16())) // optional fields
	}
	contents := Contents{Owner: d.principal()}
	for len(d.rest) > 0 {
		contents.Credentials = append(contents.Credentials, d.credential())
	}
	if d.short {
		return Contents{}, ErrDamaged
	}
	return contents, nil
}

// A decoder reads the records of a cache. Past their end it returns zero values, and sets short.
type decoder struct {
	rest    []byte
	version byte
	order   binary.ByteOrder
	short   bool
}

func (d *decoder) credential() (c Credential) {
	d.principal() // the client
	c.Service = d.principal()
	if d.version == 3 {
		d.uint16() // This version states the key type twice.
	}
	c.KeyType = int32(d.uint16())
	c.Key = yarn.NewSecret(d.data())
	d.take(4 + 4) // the times of login and start
	c.End = time.Unix(int64(d.uint32()), 0)
	d.take(4 + 1 + 4) // the time of the last renewal, and flags
	d.skipList()      // addresses
	d.skipList()      // authorization data
	c.Ticket = d.data()
	d.data() // a second ticket
	return c
}

func (d *decoder) principal() Principal {
	count := d.uint32()
	if d.version == 1 {
		count-- // This version counts the realm, and has no name type before the count.
	} else {
		count = d.uint32()
	}
	realm := string(d.data())
	var parts []string
	for ; count > 0 && !d.short; count-- {
		parts = append(parts, string(d.data()))
	}
	return Principal{strings.Join(parts, "/"), realm}
}

func (d *decoder) skipList() {
	for count := d.uint32(); count > 0 && !d.short; count-- {
		d.uint16()
		d.data()
	}
}

// data reads a length, and that many bytes.
func (d *decoder) data() []byte { return d.take(d.uint32()) }

func (d *decoder) uint16() uint16 {
	if b := d.take(2); !d.short {
		return d.order.Uint16(b)
	}
	return 0
}

func (d *decoder) uint32() uint32 {
	if b := d.take(4); !d.short {
		return d.order.Uint32(b)
	}
	return 0
}

func (d *decoder) take(size uint32) (taken []byte) {
	if uint64(size) > uint64(len(d.rest)) {
		d.rest, d.short = nil, true
		return nil
	}
	taken, d.rest = d.rest[:size], d.rest[size:]
	return taken
}
