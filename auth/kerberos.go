package auth

import (
	"github.com/yarnkit/yarnkit/internal/kerberos"
)

// ErrKerberos is matched by every failure to get a Kerberos ticket. The error's text says what to do.
var ErrKerberos = kerberos.ErrLogin

// kerberosLogin lets yarnkit's connections reach the login without making it part of this API.
type kerberosLogin = kerberos.Holder

// FromKeytab returns credentials that log in as principal with a keytab, and again
// whenever a ticket runs out. The file is read each time, so its keys can be rotated.
//
// In principal, _HOST stands for this machine's name, and the realm may be left out.
// An empty principal means the keytab's first. FromKeytab checks the files; the KDC
// is first asked when a ticket is needed.
func FromKeytab(principal, path string) (*Credentials, error) {
	return withLogin(kerberos.FromKeytab(principal, path))
}

// FromTicketCache returns credentials that use the tickets which kinit left in a cache.
// The name is a file's path, or starts with FILE:, DIR:, KCM: or KEYRING:. An empty name
// means KRB5CCNAME, or failing that the default in krb5.conf. The cache is read again
// as tickets run out, so a later kinit takes effect.
func FromTicketCache(name string) (*Credentials, error) {
	return withLogin(kerberos.FromCache(name))
}

func withLogin(login *kerberos.Login, err error) (*Credentials, error) {
	if err != nil {
		return nil, err
	}
	return &Credentials{kerberosLogin: kerberos.Hold(login), user: name{full: login.Principal(), short: login.FirstComponent()}}, nil
}

// Principal returns the Kerberos principal with its realm, or "" if there is no Kerberos login.
func (c *Credentials) Principal() string {
	if login := kerberos.LoginOf(c); login != nil {
		return login.Principal()
	}
	return ""
}
