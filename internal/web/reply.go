package web

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/yarnkit/yarnkit/internal/wire/phrase"
)

const (
	delegationParameter = "delegation"

	// maxJSON holds a folder listing of well over 100,000 entries.
	maxJSON      = 64 << 20
	maxErrorBody = 64 << 10
	maxDiscard   = 4 << 10
)

func newStatusError(resp *http.Response) *StatusError {
	defer Discard(resp)
	e := &StatusError{
		Address: resp.Request.URL.Host,
		Status:  resp.StatusCode,
		wantsKerberos: resp.StatusCode == http.StatusUnauthorized &&
			strings.HasPrefix(resp.Header.Get("WWW-Authenticate"), "Negotiate"),
	}
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody)) // The status alone is an answer.

	var reply struct {
		RemoteException struct{ JavaClassName, Message string }
	}
	switch isJSON := json.Unmarshal(body, &reply) == nil; {
	case reply.RemoteException.Message == "" && phrase.NoMatchingRule.In(string(body)): // The web server's own error, in any form.
		e.Message = "no rule of the cluster's hadoop.security.auth_to_local maps the caller to a user"
	case isJSON:
		e.Class, e.Message = reply.RemoteException.JavaClassName, reply.RemoteException.Message
	case !strings.HasPrefix(resp.Header.Get("Content-Type"), "text/html"):
		e.Message = strings.TrimSpace(string(body))
	}
	// A daemon that cannot parse a parameter quotes it.
	query := resp.Request.URL.Query()
	for _, name := range []string{delegationParameter, "token"} {
		if secret := query.Get(name); secret != "" {
			e.Message = strings.ReplaceAll(e.Message, secret, "<token>")
		}
	}
	return e
}

// DecodeJSON reads the reply into v and closes it.
func DecodeJSON(resp *http.Response, v any) error {
	defer Discard(resp)
	address := resp.Request.URL.Host
	if resp.StatusCode != http.StatusOK {
		return &StatusError{Address: address, Status: resp.StatusCode}
	}
	if err := json.NewDecoder(http.MaxBytesReader(nil, resp.Body, maxJSON)).Decode(v); err != nil {
		return fmt.Errorf("reading JSON of at most %d MB from %s: %w", maxJSON>>20, address, err)
	}
	return nil
}

// Discard closes a reply, after reading what little is left of it so that the
// connection can serve the next request.
func Discard(resp *http.Response) {
	_, _ = io.CopyN(io.Discard, resp.Body, maxDiscard)
	_ = resp.Body.Close()
}
