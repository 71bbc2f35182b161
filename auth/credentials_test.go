package auth_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestWorkersGetEverythingButTheResourceManagersTokens(t *testing.T) {
	c := auth.New("alice")
	c.AddTokenFile(sampleFile())
	c.AddToken(newToken(yarn.TokenRMDelegation, "rm:8032"))

	want := sampleFile()
	delete(want.Tokens, "")
	assert.Equal(t, want, c.WorkerTokenFile())
	assert.Len(t, c.Tokens(), 3, "the ApplicationMaster keeps its own")
}

func TestAddTokenReplacesOnlyTheSameKindAndService(t *testing.T) {
	c := auth.New("alice")
	c.AddTokenFile(sampleFile())
	fresh, neighbour := newToken(yarn.TokenHDFSDelegation, "ha-hdfs:größe"), newToken("other", "")
	c.AddToken(fresh)
	c.AddToken(neighbour)

	assert.Equal(t, map[string]yarn.Token{"": newToken(yarn.TokenAMRM, ""), "/other": neighbour, "ns": fresh}, c.TokenFile().Tokens)
	got, ok := c.Token("other")
	assert.True(t, ok)
	assert.Equal(t, neighbour, got)
}

func TestAProxyStartsWithoutTheRealUsersTokens(t *testing.T) {
	bob := auth.New("bob")
	bob.AddTokenFile(sampleFile())
	proxy := bob.Proxy("alice").Proxy("carol")
	assert.Equal(t, "carol via bob", proxy.String())
	assert.Empty(t, proxy.Tokens())
}

func TestNothingPrintsASecret(t *testing.T) {
	c := auth.New("alice")
	c.AddTokenFile(sampleFile())
	type hidden struct{ c *auth.Credentials } // fmt calls no method of an unexported field
	var out bytes.Buffer
	for _, value := range []any{c, hidden{c}, c.Tokens(), c.TokenFile()} {
		fmt.Fprintf(&out, "%[1]v %+[1]v %#[1]v %[1]s %[1]q %[1]x %[1]d", value)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "value", value)
	}
	assert.Contains(t, out.String(), "alice")
	for _, form := range []string{"hunter2", "68756e74657232", "104 117 110 116", "0x68, 0x75, 0x6e", "aHVudGVy"} {
		assert.NotContains(t, out.String(), form)
	}
}
