package auth

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"

	"github.com/yarnkit/yarnkit/yarn"
)

const maxTokenFileSize = 16 << 20

// A token file opens with the magic and then one byte that names its format.
const (
	fileMagic      = "HDTS"
	formatWritable = 0
	formatProtobuf = 1
)

// A TokenFile is what Hadoop passes to a container, and what a workflow engine
// passes to a job. The zero value is an empty file.
type TokenFile struct {
	// Tokens are keyed by alias, which by custom is the token's service.
	Tokens map[string]yarn.Token
	// Secrets are an application's own, under names of its choice.
	Secrets map[string]yarn.Secret
}

// ReadTokenFile reads the file at path with [ParseTokenFile].
func ReadTokenFile(path string) (TokenFile, error) {
	f, err := os.Open(path)
	if err != nil {
		return TokenFile{}, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxTokenFileSize+1))
	if err != nil {
		return TokenFile{}, err
	}
	file, err := ParseTokenFile(data)
	if err != nil {
		return TokenFile{}, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// ParseTokenFile decodes either of Hadoop's two formats, up to 16 MiB. The result
// shares no memory with data.
func ParseTokenFile(data []byte) (file TokenFile, err error) {
	const headerSize = len(fileMagic) + 1
	if len(data) > maxTokenFileSize {
		return file, fmt.Errorf("token file is over the limit of %d MiB", maxTokenFileSize>>20)
	}
	if len(data) < headerSize || string(data[:len(fileMagic)]) != fileMagic {
		return file, errors.New("not a token file: it does not start with " + fileMagic + " and a format")
	}
	file.merge(TokenFile{})
	switch format := data[len(fileMagic)]; format {
	case formatWritable:
		err = file.parseWritable(data[headerSize:])
	case formatProtobuf:
		err = file.parseProtobuf(data[headerSize:])
	default:
		err = fmt.Errorf("format %d is unknown", format)
	}
	if err != nil {
		return TokenFile{}, fmt.Errorf("token file: %w", err)
	}
	return file, nil
}

// merge copies other's entries into f, whose maps are then not nil.
func (f *TokenFile) merge(other TokenFile) {
	if f.Tokens == nil {
		f.Tokens, f.Secrets = map[string]yarn.Token{}, map[string]yarn.Secret{}
	}
	maps.Copy(f.Tokens, other.Tokens)
	maps.Copy(f.Secrets, other.Secrets)
}

// add replaces the tokens of the same kind and service, under whatever aliases, or else finds a free alias.
func (f *TokenFile) add(token yarn.Token) {
	replaced := false
	for alias, old := range f.Tokens {
		if old.Kind == token.Kind && old.Service == token.Service {
			f.Tokens[alias], replaced = token, true
		}
	}
	if replaced {
		return
	}
	alias := token.Service
	for _, taken := f.Tokens[alias]; taken; _, taken = f.Tokens[alias] {
		alias += "/" + token.Kind
	}
	f.merge(TokenFile{Tokens: map[string]yarn.Token{alias: token}})
}

func (f *TokenFile) has(kind string) bool {
	for _, token := range f.Tokens {
		if token.Kind == kind {
			return true
		}
	}
	return false
}
