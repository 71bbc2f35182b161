package kerberos

import (
	"context"
	"encoding/asn1"
	"encoding/base64"
	"errors"
	"strings"
)

// Negotiate returns an Authorization header's value for the web server on host (RFC 4559).
// If the KDC knows no such host, its canonical name is tried, since that is the one a daemon uses.
func (l *Login) Negotiate(ctx context.Context, host string) (string, error) {
	ticketOn := func(host string) (ticket, error) {
		return l.ticketFor(ctx, l.inRealm(principal{name: "HTTP/" + strings.ToLower(host)}))
	}
	t, err := ticketOn(host)
	if errors.Is(err, errUnknownService) {
		t, err = ticketOn(canonicalName(ctx, host))
	}
	if err != nil {
		return "", err
	}
	_, token, err := l.initiate(t)
	if err != nil {
		return "", err
	}
	octets, err := asn1.Marshal(token)
	if err != nil {
		return "", err
	}
	// RFC 4178's NegTokenInit: the one mechanism on offer, and its first token.
	mechanisms := der(asn1.ClassContextSpecific, 0, der(asn1.ClassUniversal, asn1.TagSequence, []byte(oidKerberos)))
	offer := der(asn1.ClassUniversal, asn1.TagSequence, mechanisms, der(asn1.ClassContextSpecific, 2, octets))
	framed := der(asn1.ClassApplication, 0, []byte(oidSPNEGO), der(asn1.ClassContextSpecific, 0, offer))
	return "Negotiate " + base64.StdEncoding.EncodeToString(framed), nil
}
