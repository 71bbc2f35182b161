package kerberos

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"regexp"
	"strings"

	"github.com/jcmturner/gokrb5/v8/iana/nametype"
	"github.com/jcmturner/gokrb5/v8/types"

	"github.com/yarnkit/yarnkit/yarnconf"
)

const hostMarker = "/_HOST"

type principal struct{ name, realm string }

func parsePrincipal(text string) principal {
	name, realm, _ := strings.Cut(text, "@")
	return principal{name, realm}
}

func (p principal) String() string { return p.name + "@" + p.realm }

func (p principal) wire() types.PrincipalName {
	return types.NewPrincipalName(nametype.KRB_NT_PRINCIPAL, p.name)
}

// on returns the principal with host in place of _HOST.
func (p principal) on(host string) principal {
	if service, ok := strings.CutSuffix(p.name, hostMarker); ok {
		p.name = service + "/" + strings.ToLower(host)
	}
	return p
}

const methodKey = "hadoop.security.authentication"

// Enabled reports whether the configuration asks for Kerberos.
func Enabled(conf *yarnconf.Config) bool { return strings.EqualFold(conf.Get(methodKey), "kerberos") }

// CheckMethod returns an error if the configuration names a way to log in that does not exist.
func CheckMethod(conf *yarnconf.Config) error {
	if method := conf.Get(methodKey); !Enabled(conf) && method != "" && !strings.EqualFold(method, "simple") {
		return fmt.Errorf("%s is %q; it must be simple or kerberos", methodKey, method)
	}
	return nil
}

// CheckServer returns the full principal of the server on host, which calls itself
// offered, if the configuration under key (or key.pattern) agrees. Without this
// check any holder of any keytab in the realm could pose as the daemon.
func (l *Login) CheckServer(ctx context.Context, conf *yarnconf.Config, key, host, offered string) (string, error) {
	server := l.inRealm(principal{name: offered})
	if pattern := conf.Get(key + ".pattern"); pattern != "" {
		if matched, err := regexp.MatchString(globToRegexp(pattern), server.String()); err != nil || !matched {
			return "", fmt.Errorf("the server calls itself %.200q, which does not match %s.pattern (%s)", server, key, pattern)
		}
		return server.String(), nil
	}
	if conf.Get(key) == "" {
		return "", fmt.Errorf("the server calls itself %.200q, and %s is not set to confirm that: use the cluster's own site files", server, key)
	}
	want := parsePrincipal(conf.Get(key))
	if want.on(host).name != offered && strings.HasSuffix(want.name, hostMarker) {
		host = canonicalName(ctx, host)
	}
	if want = l.inRealm(want.on(host)); want.name != offered {
		return "", fmt.Errorf("the server calls itself %.200q, but %s expects %s: check that setting, and the address", offered, key, want)
	}
	return want.String(), nil
}

// inRealm fills in a service's missing realm from its host.
func (l *Login) inRealm(service principal) principal {
	_, host, _ := strings.Cut(service.name, "/")
	service.realm = cmp.Or(service.realm, l.profile.gokrb5().ResolveRealm(host), l.profile.libdefault("default_realm"), l.principal.realm)
	return service
}

// canonicalName returns the name that a host's address maps back to, which is what
// a daemon puts in place of _HOST. If there is none it returns host, as Java does.
func canonicalName(ctx context.Context, host string) string {
	addresses, err := net.DefaultResolver.LookupHost(ctx, host)
	if err != nil {
		return host
	}
	names, _ := net.DefaultResolver.LookupAddr(ctx, addresses[0])
	if len(names) == 0 {
		return host
	}
	return strings.TrimSuffix(names[0], ".")
}

// globSyntax turns Hadoop's glob, once quoted as a regular expression, into the one that it stands for.
var globSyntax = strings.NewReplacer(`\*`, `.*`, `\?`, `.`, `\{`, `(?:`, `,`, `|`, `\}`, `)`, `\[!`, `[^`, `\[`, `[`, `\]`, `]`)

func globToRegexp(glob string) string {
	return "^(?:" + globSyntax.Replace(regexp.QuoteMeta(glob)) + ")$"
}
