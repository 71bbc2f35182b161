package auth

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"

	"github.com/yarnkit/yarnkit/yarn"
)

// Marshal returns the file in the format that every version of Hadoop reads.
// The result holds the passwords in the clear, and is never empty.
func (f TokenFile) Marshal() []byte {
	data := append([]byte(fileMagic), formatWritable)
	data = appendVarInt(data, int64(len(f.Tokens)))
	for _, alias := range slices.Sorted(maps.Keys(f.Tokens)) {
		data = appendToken(appendWithLength(data, alias), f.Tokens[alias])
	}
	data = appendVarInt(data, int64(len(f.Secrets)))
	for _, alias := range slices.Sorted(maps.Keys(f.Secrets)) {
		data = appendWithLength(appendWithLength(data, alias), f.Secrets[alias].Reveal())
	}
	return data
}

func (f *TokenFile) parseWritable(data []byte) error {
	r := newWritableReader(data)
	for n := r.Count(); n > 0 && r.Err() == nil; n-- {
		alias := r.Text()
		f.Tokens[alias] = readToken(r)
	}
	for n := r.Count(); n > 0 && r.Err() == nil; n-- {
		alias := r.Text()
		f.Secrets[alias] = yarn.NewSecret(r.Bytes())
	}
	return r.Err()
}

// EncodeToken returns a token as the text that WebHDFS and HADOOP_TOKEN take.
// The text holds the password, so it must not be logged.
func EncodeToken(token yarn.Token) string {
	return base64.RawURLEncoding.EncodeToString(appendToken(nil, token))
}

// DecodeToken is the reverse of [EncodeToken].
func DecodeToken(text string) (yarn.Token, error) {
	data, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil {
		return yarn.Token{}, fmt.Errorf("not an encoded token: %w", err)
	}
	r := newWritableReader(data)
	token := readToken(r)
	if r.Err() != nil {
		return yarn.Token{}, fmt.Errorf("not an encoded token: %w", r.Err())
	}
	return token, nil
}

func appendToken(data []byte, token yarn.Token) []byte {
	data = appendWithLength(data, token.Identifier)
	data = appendWithLength(data, token.Password.Reveal())
	data = appendWithLength(data, token.Kind)
	return appendWithLength(data, token.Service)
}

func readToken(r *writableReader) yarn.Token {
	return yarn.Token{Identifier: bytes.Clone(r.Bytes()), Password: yarn.NewSecret(r.Bytes()), Kind: r.Text(), Service: r.Text()}
}
