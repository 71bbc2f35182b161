package convert

import (
	"bytes"
	"cmp"

	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// Heartbeat is a reply to Allocate, with its grants decoded straight into values. As generated
// messages they take some thirty allocations each, and half the time of a busy ApplicationMaster.
type Heartbeat struct {
	// AllocateResponse has all but the AllocatedContainers.
	*protocol.AllocateResponse
	Grants []Grant
}

// Grant is a container and the allocation id that it was asked for under, or -1.
type Grant struct {
	Container    yarn.Container
	AllocationID int64
}

// The tags of the fields that make up a grant.
const (
	replyGrant = 3<<3 | delimited

	grantID           = 1<<3 | delimited
	grantNode         = 2<<3 | delimited
	grantWebAddress   = 3<<3 | delimited
	grantResource     = 4<<3 | delimited
	grantToken        = 6<<3 | delimited
	grantExecution    = 7<<3 | varint
	grantAllocationID = 8<<3 | varint
	grantVersion      = 9<<3 | varint
	grantTag          = 10<<3 | delimited

	idAttempt = 2<<3 | delimited
	idNumber  = 3<<3 | varint

	nodeHost = 1<<3 | delimited
	nodePort = 2<<3 | varint

	tokenIdentifier = 1<<3 | delimited
	tokenPassword   = 2<<3 | delimited
	tokenKind       = 3<<3 | delimited
	tokenService    = 4<<3 | delimited
)

// UnmarshalBinary replaces h, and keeps no part of reply.
func (h *Heartbeat) UnmarshalBinary(reply []byte) error {
	var d decoder
	var grants [][]byte
	var rest []byte
	for f := range fields(reply, &d.err) {
		if f.tag == replyGrant {
			grants = append(grants, f.content)
		} else {
			rest = append(rest, f.whole...)
		}
	}
	*h = Heartbeat{AllocateResponse: new(protocol.AllocateResponse), Grants: Each(grants, d.grant)}
	d.unmarshal(rest, h.AllocateResponse)
	return d.err
}

// A decoder keeps its first error. It shares what a grant has in common with the one before.
type decoder struct {
	err               error
	previous          yarn.Container
	attempt, resource []byte // as they were encoded in previous
}

func (d *decoder) grant(encoded []byte) Grant {
	g := Grant{AllocationID: protocol.Default_Container_AllocationRequestId}
	c := &g.Container
	var attempt, resource []byte
	for f := range fields(encoded, &d.err) {
		switch f.tag {
		case grantID:
			c.ID, attempt = d.id(f.content)
		case grantNode:
			c.Node = d.node(f.content)
		case grantWebAddress:
			c.WebAddress = f.text(d.previous.WebAddress)
		case grantResource:
			resource = f.content
		case grantToken:
			c.Token = d.token(f.content)
		case grantExecution:
			c.ExecutionType = ExecutionType(protocol.ExecutionType(f.number))
		case grantAllocationID:
			g.AllocationID = f.number
		case grantVersion:
			c.Version = int32(f.number)
		case grantTag:
			c.Tags = append(c.Tags, string(f.content))
		}
	}
	if c.ID.Attempt = d.previous.ID.Attempt; !bytes.Equal(attempt, d.attempt) {
		var m protocol.ApplicationAttemptID
		d.unmarshal(attempt, &m)
		c.ID.Attempt = m.Value()
	}
	if c.Resource = d.previous.Resource; !bytes.Equal(resource, d.resource) {
		var m protocol.Resource
		d.unmarshal(resource, &m)
		c.Resource = m.Value()
	}
	d.previous, d.attempt, d.resource = *c, attempt, resource
	return g
}

// id leaves the attempt encoded.
func (d *decoder) id(encoded []byte) (id yarn.ContainerID, attempt []byte) {
	var number int64
	for f := range fields(encoded, &d.err) {
		switch f.tag {
		case idAttempt:
			attempt = f.content
		case idNumber:
			number = f.number
		}
	}
	return (&protocol.ContainerID{Id: &number}).Value(), attempt
}

func (d *decoder) node(encoded []byte) (node yarn.NodeID) {
	for f := range fields(encoded, &d.err) {
		switch f.tag {
		case nodeHost:
			node.Host = f.text(d.previous.Node.Host)
		case nodePort:
			node.Port = int(int32(f.number))
		}
	}
	return node
}

func (d *decoder) token(encoded []byte) (token yarn.Token) {
	for f := range fields(encoded, &d.err) {
		switch f.tag {
		case tokenIdentifier:
			token.Identifier = bytes.Clone(f.content)
		case tokenPassword:
			token.Password = yarn.NewSecret(f.content)
		case tokenKind:
			token.Kind = f.text(d.previous.Token.Kind)
		case tokenService:
			token.Service = f.text(d.previous.Token.Service)
		}
	}
	return token
}

func (d *decoder) unmarshal(encoded []byte, m proto.Message) {
	d.err = cmp.Or(d.err, proto.Unmarshal(encoded, m))
}
