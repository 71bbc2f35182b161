package trust

import (
	"cmp"
	"crypto/x509"
	"encoding/asn1"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const keyVerifier = "hadoop.ssl.hostname.verifier"

// A verifier is one of Hadoop's rules for matching a host with the names in its certificate.
type verifier struct {
	anyHost         bool // no name is checked
	anyLocalhost    bool // no name is checked for this machine
	everyCommonName bool // and not only the first
	oneLevel        bool // *.a.b covers x.a.b, but not y.x.a.b
}

var verifiers = map[string]verifier{
	"DEFAULT":               {},
	"DEFAULT_AND_LOCALHOST": {anyLocalhost: true},
	"STRICT":                {oneLevel: true},
	"STRICT_IE6":            {oneLevel: true, everyCommonName: true},
	"ALLOW_ALL":             {anyHost: true},
}

var localhosts = []string{"localhost", "localhost.localdomain", "127.0.0.1", "::1"}

// checkName accepts a certificate that names host in the standard way, or in a way that the
// named verifier allows. Java too asks Hadoop's verifier only once its standard check has failed.
func checkName(verifierName, host string, certificate *x509.Certificate) error {
	verifierName = strings.ToUpper(cmp.Or(verifierName, "DEFAULT"))
	v, known := verifiers[verifierName]
	if !known {
		return fmt.Errorf("%s is %q; it must be DEFAULT, DEFAULT_AND_LOCALHOST, STRICT, STRICT_IE6 or ALLOW_ALL", keyVerifier, verifierName)
	}
	host = strings.ToLower(host)
	if certificate.VerifyHostname(host) == nil || v.anyHost || v.anyLocalhost && slices.Contains(localhosts, host) {
		return nil
	}
	names := commonNames(certificate)
	if !v.everyCommonName {
		names = names[:min(1, len(names))]
	}
	names = append(names, certificate.DNSNames...)
	if slices.ContainsFunc(names, func(name string) bool { return v.covers(strings.ToLower(name), host) }) {
		return nil
	}
	return fmt.Errorf("the certificate is for %.100q, not for %s (%s is %s): use the host's name as the certificate has it",
		names[:min(10, len(names))], host, keyVerifier, verifierName)
}

// tooWide matches the wildcards that Hadoop takes literally: those for IP addresses, and for the likes of *.co.uk.
var tooWide = regexp.MustCompile(`\.\d[^.]*$|^\*\.(ac|co|com|ed|edu|go|gouv|gov|info|lg|ne|net|or|org)\...$`)

func (v verifier) covers(name, host string) bool {
	if !strings.HasPrefix(name, "*.") || tooWide.MatchString(name) {
		return name == host
	}
	return strings.HasSuffix(host, name[1:]) && (!v.oneLevel || strings.Count(host, ".") == strings.Count(name, "."))
}

var oidCommonName = asn1.ObjectIdentifier{2, 5, 4, 3}

// commonNames returns them in the order in which Java prints them, which is the reverse of the certificate's.
func commonNames(certificate *x509.Certificate) (names []string) {
	for _, attribute := range slices.Backward(certificate.Subject.Names) {
		if name, ok := attribute.Value.(string); ok && attribute.Type.Equal(oidCommonName) {
			names = append(names, name)
		}
	}
	return names
}
