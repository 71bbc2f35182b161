package embedded

import (
	"maps"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// A masterIdentity is what an ApplicationMaster's token says. Applications read
// their attempt id from it, so its layout is Hadoop's: the attempt in field 1,
// as in a GetContainersRequest, and the key's number in field 2.
type masterIdentity struct {
	Attempt yarn.AttemptID
	Key     int
}

func (c *Cluster) masterToken(at *attempt) yarn.Token {
	identifier, err := proto.Marshal(&protocol.GetContainersRequest{ApplicationAttemptId: protocol.FromAttemptID(at.id)})
	if err != nil {
		panic(err) // it holds numbers only
	}
	identifier = protowire.AppendVarint(protowire.AppendTag(identifier, 2, protowire.VarintType), uint64(c.keys.nextMaster))
	return yarn.Token{Kind: yarn.TokenAMRM, Identifier: identifier, Password: yarn.NewSecret(c.sign(yarn.TokenAMRM, identifier))}
}

func identifyMaster(identifier []byte) (masterIdentity, error) {
	var message protocol.GetContainersRequest
	err := proto.Unmarshal(identifier, &message)
	keyField := message.ProtoReflect().GetUnknown()
	if err != nil || len(keyField) < 2 {
		return masterIdentity{}, invalidToken.with("Can't de-serialize tokenIdentifier")
	}
	key, _ := protowire.ConsumeVarint(keyField[1:]) // a wrong one fails the signature
	return masterIdentity{message.GetApplicationAttemptId().Value(), int(key)}, nil
}

// masterCredentials are those of the submission, and the attempt's token under an empty alias.
func (c *Cluster) masterCredentials(at *attempt) (auth.TokenFile, error) {
	submitted, err := readTokens(at.app.spec.GetAmContainerSpec())
	file := auth.TokenFile{Tokens: map[string]yarn.Token{}, Secrets: submitted.Secrets}
	maps.Copy(file.Tokens, submitted.Tokens)
	file.Tokens[""] = c.masterToken(at)
	return file, err
}

// masterPassword admits a connection to the scheduler port. A connection that
// is open stays good whatever happens to its token.
func (c *Cluster) masterPassword(identifier []byte) ([]byte, error) {
	id, err := identifyMaster(identifier)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if at := c.attempt(id.Attempt); at == nil || at.over() {
		return nil, invalidToken.with("%s not found in AMRMTokenSecretManager.", id.Attempt)
	}
	if id.Key != c.keys.master && id.Key != c.keys.nextMaster {
		return nil, invalidToken.with("Invalid AMRMToken from %s", id.Attempt)
	}
	return c.sign(yarn.TokenAMRM, identifier), nil
}
