package appsubmit

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/format/manifest"
	"github.com/yarnkit/yarnkit/internal/kerberos"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// tokenSet gathers the tokens of one application.
type tokenSet struct {
	rm        *client.Client
	inherited bool              // the submitter held tokens already
	issuers   map[string]issuer // the file systems in use, by URL
	opened    []hadoopfs.FS     // kept open so that tokens can be cancelled

	mu      sync.Mutex
	file    auth.TokenFile
	cancels []func(context.Context) error
}

func newTokenSet(rm *client.Client) *tokenSet {
	held := rm.Options().Credentials.TokenFile()
	t := &tokenSet{rm: rm, issuers: map[string]issuer{}, file: auth.TokenFile{Tokens: map[string]yarn.Token{}, Secrets: map[string]yarn.Secret{}}}
	maps.Copy(t.file.Secrets, held.Secrets)
	secret := make([]byte, 32)
	rand.Read(secret)
	t.file.Secrets[manifest.SecretAlias] = yarn.NewSecret(secret) // in place of the submitter's own, if it has one
	for alias, token := range held.Tokens {
		// A submitter that is an ApplicationMaster itself keeps that token to itself.
		if token.Kind != yarn.TokenAMRM {
			t.file.Tokens[alias], t.inherited = token, true
		}
	}
	return t
}

// collect fetches delegation tokens. Only a Kerberos login can, so a submitter
// that has a token file alone passes on what it holds.
func (t *tokenSet) collect(ctx context.Context) error {
	conf := t.rm.Config()
	if !kerberos.Enabled(conf) || t.rm.Options().Credentials.Principal() == "" {
		return nil
	}
	renewer, err := renewerOf(conf)
	if err != nil {
		return err
	}
	// No fetch cancels another, or a token could be issued that nobody knows of.
	var group errgroup.Group
	group.Go(func() error { return t.fetch(ctx, t.rm, renewer) })
	for _, issuer := range t.issuers {
		group.Go(func() error { return t.fetch(ctx, issuer, renewer) })
	}
	return group.Wait()
}

// issuer is the ResourceManager or a file system.
type issuer interface {
	DelegationToken(ctx context.Context, renewer string) (yarn.Token, error)
	CancelToken(ctx context.Context, token yarn.Token) error
}

func (t *tokenSet) fetch(ctx context.Context, from issuer, renewer string) error {
	token, err := from.DelegationToken(ctx, renewer)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil // It runs without security.
	}
	if err != nil {
		return fmt.Errorf("get a delegation token: %w", err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.file.Tokens, func(_ string, old yarn.Token) bool { return old.Kind == token.Kind && old.Service == token.Service })
	t.file.Tokens[token.Service] = token
	t.cancels = append(t.cancels, func(ctx context.Context) error { return from.CancelToken(ctx, token) })
	return nil
}

// findIssuers notes the file systems that the application needs a token for.
func (t *tokenSet) findIssuers(spec Spec, staging *stagingRoot) error {
	if !kerberos.Enabled(t.rm.Config()) {
		return nil
	}
	add := func(fsys hadoopfs.FS) {
		if i, ok := fsys.(hadoopfs.TokenIssuer); ok && t.issuers[fsys.URL("/")] == nil {
			t.issuers[fsys.URL("/")] = i
		}
	}
	add(spec.FileSystem)
	if staging != nil {
		add(staging.FS)
	}
	named := len(spec.TokensFor)
	for i, location := range tokenLocations(t.rm.Config(), spec) {
		fsys, _, err := locate(t.rm, spec.FileSystem, location)
		if errors.Is(err, errors.ErrUnsupported) && i >= named {
			continue // such as logs on an object store, which needs no token of ours
		}
		if err != nil {
			return fmt.Errorf("get a delegation token: %w", err)
		}
		t.opened = append(t.opened, fsys)
		add(fsys)
	}
	return nil
}

// tokenLocations starts with spec.TokensFor. It includes the log folder even
// if the submitter's files do not enable aggregation, since the nodes' may,
// and then lose the logs of an application without that token.
func tokenLocations(conf *yarnconf.Config, spec Spec) []string {
	locations := slices.Concat(spec.TokensFor, []string{"/", conf.Get("yarn.nodemanager.remote-app-log-dir")})
	for _, format := range conf.Strings("yarn.log-aggregation.file-formats") {
		if dir := conf.Get("yarn.log-aggregation." + format + ".remote-app-log-dir"); dir != "" {
			locations = append(locations, dir)
		}
	}
	for _, file := range append([]File{{Path: spec.Master.Executable}}, spec.Files...) {
		if isURL(file.Path) {
			locations = append(locations, file.Path)
		}
	}
	return locations
}

// renewerOf returns the ResourceManager's principal. An issuer shortens it to a
// user name, so under high availability any of the hosts will do.
func renewerOf(conf *yarnconf.Config) (string, error) {
	const key = "yarn.resourcemanager.principal"
	principal := conf.Get(key)
	if principal == "" {
		return "", fmt.Errorf("%s is not set, so the ResourceManager cannot be named as the renewer of tokens", key)
	}
	managers, err := conf.ResourceManagers(yarnconf.ServiceClient)
	if err != nil {
		return "", err
	}
	host, _, err := net.SplitHostPort(managers[0].Address)
	return strings.Replace(principal, "/_HOST", "/"+strings.ToLower(host), 1), err
}

// cancel ends the tokens that were fetched for an application that will not run.
func (t *tokenSet) cancel(ctx context.Context) {
	ctx, stop := cleanupContext(ctx)
	defer stop()
	for _, cancel := range t.cancels {
		// The ResourceManager cancels those of an application that it rejected.
		if err := cancel(ctx); err != nil {
			t.rm.Options().Logger.DebugContext(ctx, "could not cancel a delegation token", "error", err)
		}
	}
}

func (t *tokenSet) close() {
	for _, fsys := range t.opened {
		_ = fsys.Close() // Only idle connections are left.
	}
}
