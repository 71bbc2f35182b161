package auth

import (
	"slices"

	"github.com/yarnkit/yarnkit/auth/internal/shortname"
	"github.com/yarnkit/yarnkit/internal/kerberos"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// A name is one user's, both as given and as a cluster knows it.
type name struct {
	// full is what auth_to_local applies to. It is empty if the cluster itself gave the short name.
	full  string
	short string
	// unmapped says why short is only a guess, and is otherwise empty.
	unmapped string
}

func plainName(user string) name { return name{full: user, short: user} }

// on applies a cluster's rules. Where they give nothing it keeps its guess,
// because the daemons may have newer rules than this machine.
func (n name) on(conf *yarnconf.Config) name {
	if n.full == "" {
		return n
	}
	short, err := shortname.Of(n.full, conf, kerberos.DefaultRealm)
	if err != nil {
		return name{n.full, n.short, err.Error() + "; assuming " + n.short}
	}
	return name{full: n.full, short: short}
}

// ForCluster returns the same identity, in which [Credentials.User] and [Credentials.RealUser]
// are what the cluster's hadoop.security.auth_to_local rules make of it. The result shares c's
// tokens. [Load] and every client do this by themselves.
func (c *Credentials) ForCluster(conf *yarnconf.Config) *Credentials {
	user, realUser := c.user.on(conf), c.realUser.on(conf)
	if user == c.user && realUser == c.realUser {
		return c
	}
	return &Credentials{kerberosLogin: c.kerberosLogin, user: user, realUser: realUser, skipped: c.skipped, origin: c.holder()}
}

// Warnings says what [Load] and [Credentials.ForCluster] went on without: a token
// file that does not exist, or a rule for the user's name.
// A client logs those of the credentials that it loads.
func (c *Credentials) Warnings() []string {
	all := append(slices.Clone(c.skipped), c.user.unmapped, c.realUser.unmapped)
	return slices.DeleteFunc(all, func(warning string) bool { return warning == "" })
}
