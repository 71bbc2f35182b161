package appsubmit

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/format/manifest"
	"github.com/yarnkit/yarnkit/internal/kerberos"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/wire/location"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// optionalTokenTimeout bounds how long a daemon that the application may not need can hold up its submission.
const optionalTokenTimeout = 30 * time.Second

// tokenSet gathers the tokens of one application.
type tokenSet struct {
	rm        *client.Client
	inherited bool                   // the submitter held tokens already
	sources   map[string]tokenSource // by the URL of the root
	opened    []hadoopfs.FS          // kept open so that tokens can be cancelled
	asked     sync.Map               // the URLs of the issuers that have been asked
	warned    sync.Map               // the services that a warning has named
	held      *auth.Credentials      // what the application gets

	mu      sync.Mutex
	cancels []func(context.Context) error
}

func newTokenSet(rm *client.Client) *tokenSet {
	file := rm.Options().Credentials.TokenFile()
	// A submitter that is an ApplicationMaster itself keeps that token to itself.
	maps.DeleteFunc(file.Tokens, func(_ string, token yarn.Token) bool { return token.Kind == yarn.TokenAMRM })
	secret := make([]byte, 32)
	rand.Read(secret)
	file.Secrets[manifest.SecretAlias] = yarn.NewSecret(secret) // in place of the submitter's own, if it has one
	t := &tokenSet{rm: rm, inherited: len(file.Tokens) > 0, sources: map[string]tokenSource{}, held: auth.New("")}
	t.held.AddTokenFile(file)
	return t
}

// collect fetches delegation tokens. Only a Kerberos login can, so a submitter
// that has a token file alone passes on what it holds.
//
// As in Java, only the tokens for the application's own files are essential. No
// fetch cancels another, or a token could be issued that nobody knows of.
func (t *tokenSet) collect(ctx context.Context) error {
	conf := t.rm.Config()
	if !kerberos.Enabled(conf) || t.rm.Options().Credentials.Principal() == "" {
		return nil
	}
	renewer, err := renewerOf(conf)
	if err != nil {
		return err
	}
	var manager sync.WaitGroup
	manager.Go(func() { t.warn(ctx, "the ResourceManager", t.fetch(ctx, t.rm, renewer)) })
	// The required ones go first, so that an issuer that both kinds share counts as required.
	if err = t.fetchAll(ctx, renewer, true); err == nil {
		err = t.fetchAll(ctx, renewer, false)
	}
	manager.Wait()
	return cmp.Or(err, pace.ContextError(ctx))
}

// fetchAll gets the tokens of the required sources, or of the others.
func (t *tokenSet) fetchAll(ctx context.Context, renewer string, required bool) error {
	var group errgroup.Group
	for url, source := range t.sources {
		if source.required != required {
			continue
		}
		group.Go(func() error {
			limited, cancel := limitUnless(ctx, required)
			defer cancel()
			issuers, err := hadoopfs.TokenIssuers(limited, source.fsys)
			if err != nil && required {
				return tokenError(url, err)
			}
			t.warn(ctx, url, err)
			for url, issuer := range issuers {
				group.Go(func() error { return t.fetchOnce(ctx, url, issuer, renewer, required) })
			}
			return nil
		})
	}
	return group.Wait()
}

func (t *tokenSet) fetchOnce(ctx context.Context, url string, from issuer, renewer string, required bool) error {
	if _, asked := t.asked.LoadOrStore(url, true); asked {
		return nil
	}
	limited, cancel := limitUnless(ctx, required)
	defer cancel()
	err := t.fetch(limited, from, renewer)
	// Only files in encryption zones need the key server, and staging in one fails by itself.
	keyServerDown := location.Parse(url).Scheme == "kms" && errors.Is(err, yarn.ErrUnreachable)
	if err != nil && required && !keyServerDown {
		return tokenError(url, err)
	}
	t.warn(ctx, url, err)
	return nil
}

func limitUnless(ctx context.Context, required bool) (context.Context, context.CancelFunc) {
	if required {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, optionalTokenTimeout)
}

// issuer is the ResourceManager, a file system or a key server.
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
		return err
	}
	t.held.AddToken(token)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cancels = append(t.cancels, func(ctx context.Context) error { return from.CancelToken(ctx, token) })
	return nil
}

func tokenError(service string, err error) error {
	return fmt.Errorf("get a delegation token for %s: %w", service, err)
}

// warn reports the failure, if any, to get a token that the application can start without.
func (t *tokenSet) warn(ctx context.Context, service string, err error) {
	if err == nil || ctx.Err() != nil {
		return
	}
	if _, again := t.warned.LoadOrStore(service, true); !again {
		t.rm.Options().Logger.WarnContext(ctx, "submitting without a delegation token: containers cannot use this service, "+
			"and logs that are aggregated to it will be lost", "service", service, "error", err)
	}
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
