package hadoopfs

import (
	"context"
	"time"

	"github.com/yarnkit/yarnkit/yarn"
)

// TokenIssuer is an [FS] that containers reach with a delegation token on a
// secured cluster. All three calls need a Kerberos login.
type TokenIssuer interface {
	// DelegationToken returns a new token for the caller, which the user
	// renewer (as a rule the ResourceManager's) may renew. A file system without
	// security issues none, and the error matches [errors.ErrUnsupported].
	DelegationToken(ctx context.Context, renewer string) (yarn.Token, error)

	// RenewToken extends a token's life, up to its maximum, and returns when it
	// now expires. Only the token's renewer may call it.
	RenewToken(ctx context.Context, token yarn.Token) (time.Time, error)

	// CancelToken ends a token's life. Its owner and its renewer may call it.
	CancelToken(ctx context.Context, token yarn.Token) error
}

// TokensFS is an [FS] whose users need tokens from several services: HDFS with a
// key server, or viewfs with the file systems that it links to. Call it through
// [TokenIssuers].
type TokensFS interface {
	FS
	// TokenIssuers is as the function of that name describes.
	TokenIssuers(ctx context.Context) (map[string]TokenIssuer, error)
}

// TokenIssuers returns every service from which a container needs a token to use
// fsys. The keys are the services' URLs, so a service that two file systems share
// has the same key in both. The issuers work until fsys is closed.
//
// With an error, it still returns the issuers that it did find.
func TokenIssuers(ctx context.Context, fsys FS) (map[string]TokenIssuer, error) {
	if several, ok := fsys.(TokensFS); ok {
		return several.TokenIssuers(ctx)
	}
	if one, ok := fsys.(TokenIssuer); ok {
		return map[string]TokenIssuer{fsys.URL("/"): one}, nil
	}
	return nil, nil
}
