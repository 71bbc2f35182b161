package protocol

import "github.com/yarnkit/yarnkit/yarn"

// FromToken returns the message for t. Unlike t, the message shows the password when printed.
func FromToken(t yarn.Token) *Token {
	// All four fields are required, so an empty one must not be nil.
	return &Token{
		Identifier: append([]byte{}, t.Identifier...),
		Password:   append([]byte{}, t.Password.Reveal()...),
		Kind:       &t.Kind,
		Service:    &t.Service,
	}
}

// Value returns the token, which is zero for a nil message.
func (m *Token) Value() yarn.Token {
	return yarn.Token{
		Kind:       m.GetKind(),
		Service:    m.GetService(),
		Identifier: m.GetIdentifier(),
		Password:   yarn.NewSecret(m.GetPassword()),
	}
}
