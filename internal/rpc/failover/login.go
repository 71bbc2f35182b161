package failover

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/kerberos"
	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/internal/rpc/sasl"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const fallbackKey = "ipc.client.fallback-to-simple-auth-allowed"

// userLogin logs a user in to a NameNode, or to the ResourceManager's client port.
type userLogin struct {
	conf        *yarnconf.Config
	credentials *auth.Credentials
	protection  sasl.Levels
	secured     bool

	daemon string // as messages name it
	// principalKey is the setting that names the daemon's Kerberos principal.
	principalKey string
	// anyService also accepts any other principal of the daemon's host.
	anyService bool
	// token returns the delegation token for the daemon at an address, or the zero token.
	token func(ctx context.Context, address string) yarn.Token
}

func newUserLogin(conf *yarnconf.Config, credentials *auth.Credentials, protection sasl.Levels) (*userLogin, error) {
	return &userLogin{conf: conf, credentials: credentials, protection: protection, secured: kerberos.Enabled(conf)}, kerberos.CheckMethod(conf)
}

func (u *userLogin) at(ctx context.Context, address string) rpc.Login {
	login := rpc.Login{
		User:       u.credentials.User(),
		RealUser:   u.credentials.RealUser(),
		Simple:     !u.secured || u.conf.Bool(fallbackKey, false),
		Protection: u.protection,
	}
	if tickets := kerberos.LoginOf(u.credentials); tickets != nil {
		host, _, _ := net.SplitHostPort(address)
		login.Kerberos = func(ctx context.Context, offered string) (sasl.Mechanism, error) {
			server, err := tickets.CheckServer(ctx, u.conf, u.principalKey, host, offered)
			if err != nil && u.anyService {
				service, _, _ := strings.Cut(offered, "/")
				if other, otherErr := tickets.CheckServer(ctx, u.conf.With(u.principalKey, service+"/_HOST"), u.principalKey, host, offered); otherErr == nil {
					server, err = other, nil
				}
			}
			if err != nil {
				return nil, err
			}
			return tickets.SASL(ctx, server, u.protection)
		}
	} else if u.secured {
		login.Token = u.token(ctx, address)
	}
	return login
}

// delegationToken prefers a token labelled with the address. Any other may still be
// the right one, since the label can hold an IP address where the configuration has a name.
func delegationToken(tokens []yarn.Token, address string) (chosen yarn.Token) {
	for _, token := range tokens {
		if token.Kind == yarn.TokenRMDelegation && (chosen.IsZero() || slices.Contains(strings.Split(token.Service, ","), address)) {
			chosen = token
		}
	}
	return chosen
}

func (u *userLogin) advise(err error) string {
	if refusal, ok := errors.AsType[*rpc.NoLoginError](err); ok {
		switch {
		case refusal.Kerberos && !u.secured:
			return "the cluster needs Kerberos, but hadoop.security.authentication is simple here: use the cluster's own core-site.xml, and run kinit"
		case refusal.Kerberos:
			return "there is neither a Kerberos login nor a " + u.daemon + " delegation token: run kinit, or use a keytab"
		case refusal.Simple:
			return "the configuration asks for Kerberos, which this cluster does not use; to go on without it, set " + fallbackKey
		}
		return "this may be the port for ApplicationMasters"
	}
	remote, ok := errors.AsType[*yarn.RemoteError](err)
	switch realUser := u.credentials.RealUser(); {
	case !ok:
	case remote.Exception() == "AuthorizationException" && realUser != "":
		return fmt.Sprintf("to let %[1]s act for %[2]s, the cluster's core-site.xml needs hadoop.proxyuser.%[1]s.hosts, and .users or .groups", realUser, u.credentials.User())
	case remote.Exception() == "SaslException" && u.credentials.Principal() != "":
		return "look for clock skew between this machine and the daemon, or an outdated keytab on the daemon; its log has the cause"
	}
	return ""
}
