package yarn

import (
	"fmt"
	"io"
	"log/slog"
)

// Token proves an identity or a right to a Hadoop daemon. It is safe to print and to log.
type Token struct {
	// Kind says which daemon issued the token and what for, as in HDFS_DELEGATION_TOKEN.
	Kind string
	// Service is the label under which a client looks the token up, usually an address.
	Service    string
	Identifier []byte
	Password   Secret
}

// Kinds of token that yarnkit handles.
const (
	TokenAMRM           = "YARN_AM_RM_TOKEN"
	TokenNodeManager    = "NMToken"
	TokenContainer      = "ContainerToken"
	TokenRMDelegation   = "RM_DELEGATION_TOKEN"
	TokenHDFSDelegation = "HDFS_DELEGATION_TOKEN"
)

// IsZero reports whether t is no token at all.
func (t Token) IsZero() bool { return t.Kind == "" && len(t.Identifier) == 0 }

// String names the token's kind and service.
func (t Token) String() string { return fmt.Sprintf("token(%s %s)", t.Kind, t.Service) }

// LogValue implements [slog.LogValuer].
func (t Token) LogValue() slog.Value { return slog.StringValue(t.String()) }

// Secret holds bytes that fmt, slog and the encoding packages cannot show.
type Secret struct {
	// fmt walks unexported fields without calling their methods, but stops at a pointer to a string.
	value *string
}

const redacted = "[secret]"

// NewSecret returns a Secret that holds a copy of value.
func NewSecret(value []byte) Secret {
	if len(value) == 0 {
		return Secret{}
	}
	return Secret{new(string(value))}
}

// Reveal returns a copy of the bytes.
func (s Secret) Reveal() []byte {
	if s.value == nil {
		return nil
	}
	return []byte(*s.value)
}

// Format implements [fmt.Formatter]. Every verb prints a placeholder.
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, redacted) }

// MarshalText implements [encoding.TextMarshaler]. It writes a placeholder.
func (Secret) MarshalText() ([]byte, error) { return []byte(redacted), nil }
