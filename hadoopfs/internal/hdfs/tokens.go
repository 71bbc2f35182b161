package hdfs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/kms"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/pb"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/store"
	"github.com/yarnkit/yarnkit/internal/kerberos"
	"github.com/yarnkit/yarnkit/yarn"
)

// TokenIssuers returns the file system itself and, under Kerberos, its KMS if it has one.
func (f *FS) TokenIssuers(ctx context.Context) (map[string]store.Issuer, error) {
	issuers := map[string]store.Issuer{f.URL("/"): f}
	if !kerberos.Enabled(f.native.conf) {
		return issuers, nil
	}
	// WebHDFS does not say which KMS the NameNode uses. That leaves the configuration.
	defaults, err := call(ctx, f, "find the KMS of", "/",
		func(string) (*pb.FsServerDefaults, error) { return f.native.serverDefaults(ctx) },
		func(store.FS) (*pb.FsServerDefaults, error) { return nil, nil })
	if uri := f.native.keyProvider(defaults); err == nil && kms.IsURI(uri) {
		var server *kms.Client
		if server, err = f.native.keyServerAt(uri); err == nil {
			issuers[uri] = server
		}
	}
	return issuers, err
}

// DelegationToken implements [store.Issuer].
func (f *FS) DelegationToken(ctx context.Context, renewer string) (yarn.Token, error) {
	return call(ctx, f, "get a token for", "/",
		func(string) (yarn.Token, error) { return f.native.newToken(ctx, renewer) },
		func(web store.FS) (yarn.Token, error) { return web.DelegationToken(ctx, renewer) })
}

// RenewToken implements [store.Issuer].
func (f *FS) RenewToken(ctx context.Context, token yarn.Token) (time.Time, error) {
	return call(ctx, f, "renew a token for", "/",
		func(string) (time.Time, error) {
			reply, err := f.native.nameNode.RenewDelegationToken(ctx, &pb.RenewDelegationTokenRequest{Token: wireToken(token)})
			if err != nil {
				return time.Time{}, err
			}
			return time.UnixMilli(int64(reply.GetNewExpiryTime())), nil
		},
		func(web store.FS) (time.Time, error) { return web.RenewToken(ctx, token) })
}

// CancelToken implements [store.Issuer].
func (f *FS) CancelToken(ctx context.Context, token yarn.Token) error {
	return f.do(ctx, "cancel a token for", "/",
		func(string) error {
			_, err := f.native.nameNode.CancelDelegationToken(ctx, &pb.CancelDelegationTokenRequest{Token: wireToken(token)})
			return err
		},
		func(web store.FS) error { return web.CancelToken(ctx, token) })
}

func (c *client) newToken(ctx context.Context, renewer string) (yarn.Token, error) {
	services, err := c.service.TokenServices(ctx)
	if err != nil {
		return yarn.Token{}, err
	}
	reply, err := c.nameNode.GetDelegationToken(ctx, &pb.GetDelegationTokenRequest{Renewer: &renewer})
	if err != nil {
		return yarn.Token{}, err
	}
	token := reply.GetToken()
	if token == nil {
		return yarn.Token{}, fmt.Errorf("it runs without Kerberos: %w", errors.ErrUnsupported)
	}
	return yarn.Token{Identifier: token.GetIdentifier(), Password: yarn.NewSecret(token.GetPassword()), Kind: token.GetKind(), Service: services[0]}, nil
}

func wireToken(token yarn.Token) *pb.Token {
	// A required field must not be nil, even if it is empty.
	return &pb.Token{
		Identifier: append([]byte{}, token.Identifier...), Password: append([]byte{}, token.Password.Reveal()...),
		Kind: &token.Kind, Service: &token.Service,
	}
}

// heldToken returns the caller's token for this file system, or the zero token. It
// looks anew for each login, because a long run replaces its tokens.
func (c *client) heldToken(ctx context.Context) yarn.Token {
	services, _ := c.service.TokenServices(ctx) // The name that it looks up has just been dialled.
	for _, token := range c.options.Credentials.Tokens() {
		if token.Kind == yarn.TokenHDFSDelegation && slices.Contains(services, token.Service) {
			return token
		}
	}
	return yarn.Token{}
}
