package auth

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/internal/rpc/pb"
	"github.com/yarnkit/yarnkit/yarn"
)

// parseProtobuf reads the newer format, which Hadoop can write from version 3.0.
func (f *TokenFile) parseProtobuf(data []byte) error {
	body, n := protowire.ConsumeBytes(data)
	var message pb.Credentials
	if n < 0 || proto.Unmarshal(body, &message) != nil {
		return errTruncated
	}
	for _, entry := range message.GetTokens() {
		token := entry.GetToken()
		f.Tokens[entry.GetAlias()] = yarn.Token{
			Identifier: token.GetIdentifier(), Password: yarn.NewSecret(token.GetPassword()), Kind: token.GetKind(), Service: token.GetService(),
		}
	}
	for _, entry := range message.GetSecrets() {
		f.Secrets[entry.GetAlias()] = yarn.NewSecret(entry.GetSecret())
	}
	return nil
}
