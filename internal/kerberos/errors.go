package kerberos

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/yarn"
)

// ErrLogin is matched by every failure to get a ticket.
var ErrLogin = errors.New("kerberos")

var (
	errUnknownService = errors.New("the KDC does not know the service")
	errKeyRefused     = errors.New("the KDC refused the key")
)

// unreachableError is a KDC that gave no answer.
type unreachableError struct{ error }

func (e unreachableError) Is(target error) bool { return target == yarn.ErrUnreachable }
func (e unreachableError) Unwrap() error        { return e.error }

// maxFileSize bounds a keytab and each file of krb5.conf.
const maxFileSize = 16 << 20

func errorf(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrLogin, fmt.Errorf(format, args...))
}

// explain turns the failure of an exchange about subject into advice. gokrb5 keeps only the text of a KDC's error.
func (l *Login) explain(err error, subject principal) error {
	message := text.Line(err.Error())
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(message, w) })
	}
	switch {
	case mentions("KRB_AP_ERR_SKEW", "clock skew", "KRB_AP_ERR_TKT_NYV", "KDC_ERR_NEVER_VALID"):
		return errorf("clock skew: this machine's clock is too far from that of the KDC of %s; synchronise it", subject.realm)
	case mentions("KDC_ERR_S_PRINCIPAL_UNKNOWN"):
		return errorf("%w %s: check the host's name and the principal in the site files", errUnknownService, subject)
	case mentions("KDC_ERR_C_PRINCIPAL_UNKNOWN"):
		return errorf("the KDC does not know %s: check the principal's name and realm", l.principal)
	case mentions("KDC_ERR_CLIENT_REVOKED"):
		return errorf("the account of %s is locked, disabled or expired: ask whoever runs the KDC", l.principal)
	case mentions("KDC_ERR_KEY_EXPIRED"):
		return errorf("the password of %s has expired: change it, and make a new keytab", l.principal)
	case mentions("KDC_ERR_PREAUTH_FAILED", "keytab incorrect", "matching key not found"):
		return errorf("%w of %s in %s: the keytab may be out of date (compare klist -k with kvno)", errKeyRefused, l.principal, l.keytab)
	case mentions("KRB_AP_ERR_TKT_EXPIRED"):
		return errorf("the ticket of %s has expired: run kinit", l.principal)
	case mentions("Networking_Error", "Configuration_Error"):
		return unreachableError{errorf("cannot reach a KDC of %s (see [realms] in %s): %s", subject.realm, l.profile.source, message)}
	}
	return errorf("no ticket for %s: %s", subject, message)
}

// parses reports whether one of gokrb5's decoders accepts data. They panic on some
// input, and their errors can quote it, keys and all.
func parses(unmarshal func([]byte) error, data []byte) (ok bool) {
	defer func() { _ = recover() }()
	return unmarshal(slices.Clip(data)) == nil
}
