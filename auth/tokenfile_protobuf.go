package auth

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/internal/ipcpb"
	"github.com/yarnkit/yarnkit/internal/writable"
	"github.com/yarnkit/yarnkit/yarn"
)

// MarshalProtobuf returns the file in the newer format, which Hadoop reads from
// version 3.0. Prefer [TokenFile.Marshal] unless a reader asks for this one.
func (f TokenFile) MarshalProtobuf() []byte {
	var message ipcpb.Credentials
	for _, alias := range slices.Sorted(maps.Keys(f.Tokens)) {
		token := f.Tokens[alias]
		message.Tokens = append(message.Tokens, &ipcpb.CredentialsKV{Alias: &alias, Token: &ipcpb.Token{
			Identifier: present(token.Identifier), Password: present(token.Password.Reveal()), Kind: &token.Kind, Service: &token.Service,
		}})
	}
	for _, alias := range slices.Sorted(maps.Keys(f.Secrets)) {
		message.Secrets = append(message.Secrets, &ipcpb.CredentialsKV{Alias: &alias, Secret: f.Secrets[alias].Reveal()})
	}
	body, _ := proto.Marshal(&message) // fails only for a missing required field
	return protowire.AppendBytes(append([]byte(fileMagic), formatProtobuf), body)
}

// present keeps an empty value from counting as an absent one.
func present(b []byte) []byte { return append([]byte{}, b...) }

func (f *TokenFile) parseProtobuf(data []byte) error {
	body, n := protowire.ConsumeBytes(data)
	var message ipcpb.Credentials
	if n < 0 || proto.Unmarshal(body, &message) != nil {
		return writable.ErrTruncated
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
