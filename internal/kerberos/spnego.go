package kerberos

import (
	"context"
	"encoding/asn1"
	"encoding/base64"
	"errors"
	"strings"
)

// Negotiate returns an Authorization header's value for the web server on host (RFC 4559).
func (l *Login) Negotiate(ctx context.Context, host string) (string, error) {
	t, err := l.webTicket(ctx, host)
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

// webTicket tries a host's canonical name if the KDC does not know the given one, since that is the name a daemon uses.
func (l *Login) webTicket(ctx context.Context, host string) (ticket, error) {
	on := func(host string) principal { return l.inRealm(principal{name: "HTTP/" + strings.ToLower(host)}) }
	service := on(host)
	t, err := l.ticketFor(ctx, service)
	if !errors.Is(err, errUnknownService) {
		return t, err
	}
	return l.remember(service, func() (ticket, error) { return l.ticketFor(ctx, on(canonicalName(ctx, host))) })
}
