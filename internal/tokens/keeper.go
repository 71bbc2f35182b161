// Package tokens lets an ApplicationMaster with a keytab outlive its file system tokens.
//
// A token can be renewed only up to a maximum age, seven days by default. The
// keeper therefore fetches new ones into the application's credentials, from
// which each later launch takes its tokens.
package tokens

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/kerberos"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// FileSystemsKey is the setting that lists, by URL, the file systems that need tokens besides the default one.
const FileSystemsKey = "yarnkit.token-file-systems"

const (
	// minInterval keeps a clock that runs ahead of the NameNode's from causing a flood of requests.
	minInterval = time.Second
	maxBackoff  = time.Minute
	callTimeout = 2 * time.Minute
)

// A Keeper refreshes tokens in the background. A nil Keeper does nothing.
type Keeper struct {
	stop    context.CancelFunc
	running sync.WaitGroup
	opened  []hadoopfs.FS
	kept    sync.Map // the URLs of the issuers that have a supply
}

// Start begins to keep the caller's tokens fresh. It returns nil if the caller has no keytab.
// Failures are logged and retried, since the tokens held may be good for a long while yet.
func Start(conf *yarnconf.Config, options caller.Options) *Keeper {
	options = options.WithoutLogin()
	credentials, logger := options.Credentials, options.Logger
	if login := kerberos.LoginOf(credentials); login == nil || login.Keytab() == "" {
		return nil
	}
	ctx, stop := context.WithCancel(context.Background())
	k := &Keeper{stop: stop}
	for _, location := range append(conf.Strings(FileSystemsKey), "/") {
		fsys, _, err := hadoopfs.Open(conf, location, options.ForStorage())
		if err != nil {
			logger.Warn("cannot keep tokens fresh", "filesystem", location, "error", err)
			continue
		}
		k.opened = append(k.opened, fsys)
		k.running.Go(func() { k.keep(ctx, fsys, options) })
	}
	return k
}

// keep starts a supply for each issuer of fsys. Finding them may take a NameNode, which may be down.
func (k *Keeper) keep(ctx context.Context, fsys hadoopfs.FS, options caller.Options) {
	for retry := newRetry(); ; {
		limited, cancel := context.WithTimeout(ctx, callTimeout)
		issuers, err := hadoopfs.TokenIssuers(limited, fsys)
		cancel()
		for url, issuer := range issuers {
			if _, kept := k.kept.LoadOrStore(url, true); !kept {
				s := &supply{issuer: issuer, credentials: options.Credentials, logger: options.Logger.With("filesystem", url)}
				k.running.Go(func() { s.run(ctx) })
			}
		}
		if err == nil || ctx.Err() != nil {
			return
		}
		options.Logger.WarnContext(ctx, "could not find every service that issues tokens; retrying", "filesystem", fsys.URL("/"), "error", err)
		if pace.Sleep(ctx, retry.NextBackOff()) != nil {
			return
		}
	}
}

func newRetry() backoff.BackOff {
	return backoff.NewExponentialBackOff(backoff.WithInitialInterval(minInterval), backoff.WithMaxInterval(maxBackoff), backoff.WithMaxElapsedTime(0))
}

// Close stops the keeper and waits for it. It cancels no token, as containers may live on.
func (k *Keeper) Close() {
	if k != nil {
		k.stop()
		k.running.Wait()
		for _, fsys := range k.opened {
			_ = fsys.Close() // Only idle connections are left.
		}
	}
}

// A supply keeps the tokens of one issuer.
type supply struct {
	issuer      hadoopfs.TokenIssuer
	credentials *auth.Credentials
	logger      *slog.Logger
	// issued are the tokens that containers may hold. The ResourceManager does not know of them, so it renews none.
	issued []issuedToken
}

type issuedToken struct {
	yarn.Token
	expiry time.Time
}

func (s *supply) run(ctx context.Context) {
	retry := newRetry()
	for {
		expiry, err := s.refresh(ctx)
		// Half a token's life leaves the other half for a launch to use it, or for an outage to pass.
		wait := max(time.Until(expiry)/2, minInterval)
		switch {
		case ctx.Err() != nil || errors.Is(err, errors.ErrUnsupported):
			return
		case err != nil:
			wait = retry.NextBackOff()
			s.logger.WarnContext(ctx, "could not refresh a delegation token; retrying", "in", wait.Round(time.Second), "error", err)
		default:
			retry.Reset()
			s.logger.InfoContext(ctx, "refreshed a delegation token", "expires", expiry)
		}
		if pace.Sleep(ctx, wait) != nil {
			return
		}
	}
}

// refresh puts a new token in the credentials, extends the earlier ones, and returns when the new one expires.
func (s *supply) refresh(ctx context.Context) (time.Time, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	token, err := s.issuer.DelegationToken(ctx, s.credentials.Principal())
	if err != nil {
		return time.Time{}, err
	}
	// Only a renewal tells how long a token lasts.
	expiry, err := s.issuer.RenewToken(ctx, token)
	if err != nil {
		return time.Time{}, err
	}
	s.credentials.AddToken(token)
	s.extendIssued(ctx)
	s.issued = append(s.issued, issuedToken{token, expiry})
	return expiry, nil
}

// extendIssued renews the earlier tokens, and forgets those that have reached their maximum age.
func (s *supply) extendIssued(ctx context.Context) {
	s.issued = slices.DeleteFunc(s.issued, func(t issuedToken) bool { return !time.Now().Before(t.expiry) })
	for i, t := range s.issued {
		expiry, err := s.issuer.RenewToken(ctx, t.Token)
		if err != nil {
			s.logger.DebugContext(ctx, "could not renew an earlier delegation token", "error", err)
			continue
		}
		s.issued[i].expiry = expiry
	}
}
