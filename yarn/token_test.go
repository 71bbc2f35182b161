package yarn_test

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/yarn"
)

func TestATokenNeverShowsItsPassword(t *testing.T) {
	password := []byte("hunter2hunter")
	token := yarn.Token{Kind: yarn.TokenAMRM, Password: yarn.NewSecret(password)}
	require.Equal(t, password, token.Password.Reveal())

	type hidden struct{ token yarn.Token }
	var shown bytes.Buffer
	for _, value := range []any{token, &token, token.Password, hidden{token}, &hidden{token}, yarn.Container{Token: token}} {
		for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%x", "%d"} {
			fmt.Fprintf(&shown, verb, value)
		}
		slog.New(slog.NewTextHandler(&shown, nil)).Info("", "value", value)
		slog.New(slog.NewJSONHandler(&shown, nil)).Info("", "value", value)
		require.NoError(t, json.NewEncoder(&shown).Encode(value))
	}
	assert.Contains(t, shown.String(), yarn.TokenAMRM)
	for _, form := range []string{string(password), hex.EncodeToString(password), base64.StdEncoding.EncodeToString(password), "104 117 110", "0x68, 0x75"} {
		assert.NotContains(t, shown.String(), form)
	}
}
