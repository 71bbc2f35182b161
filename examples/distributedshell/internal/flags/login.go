package flags

import (
	"errors"
	"flag"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// loginFlags choose an identity. Without them it is the one from kinit, or on a
// cluster without Kerberos the user's name.
type loginFlags struct {
	keytab    appsubmit.Keytab
	proxyUser string
}

func (l *loginFlags) register(flags *flag.FlagSet) {
	flags.StringVar(&l.keytab.Principal, "principal", "", "the Kerberos `principal` to log in as, with -keytab")
	flags.StringVar(&l.keytab.Path, "keytab", "", "the `file` that holds the principal's keys")
	flags.StringVar(&l.proxyUser, "proxy_user", "", "the `user` on whose behalf to run")
}

func (l *loginFlags) apply(o *Options) error {
	if (l.keytab.Principal == "") != (l.keytab.Path == "") {
		return errors.New("-principal and -keytab go together")
	}
	// With the keytab the ApplicationMaster can outlive its first tokens. But a
	// proxy user, who owns the staged files, must not get another's keys.
	if l.proxyUser == "" {
		o.Spec.Keytab = l.keytab
	}
	return nil
}

// Credentials logs in as the flags say.
func (o *Options) Credentials(conf *yarnconf.Config) (credentials *auth.Credentials, err error) {
	l := o.login
	if l.keytab.Path != "" {
		credentials, err = auth.FromKeytab(l.keytab.Principal, l.keytab.Path)
	} else {
		credentials, err = auth.Load(conf)
	}
	if err != nil || l.proxyUser == "" {
		return credentials, err
	}
	return credentials.Proxy(l.proxyUser), nil
}
