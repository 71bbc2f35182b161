package s3

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"

	"github.com/minio/minio-go/v7"

	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/internal/wire/location"
)

// pathError gives an error of the client library the shape of package os's. It returns nil for nil.
func (b *bucket) pathError(ctx context.Context, op, name string, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		err = pace.ContextError(ctx)
	} else if reply, ok := errors.AsType[minio.ErrorResponse](err); ok {
		err = refusal{reply.StatusCode, reply.Code, reply.Error()}
	} else if failed, ok := errors.AsType[*url.Error](err); ok {
		err = unanswered(failed)
	}
	return &fs.PathError{Op: op, Path: b.URL(name), Err: err}
}

func unanswered(failed *url.Error) error {
	if _, unverified := errors.AsType[*tls.CertificateVerificationError](failed); unverified {
		return fmt.Errorf("%w (set AWS_CA_BUNDLE to the PEM file of the store's certificate authority)", failed.Err)
	}
	return &web.ConnectionError{Address: location.Parse(failed.URL).Authority, Err: failed.Err}
}

// refusal is an error reply from the store.
type refusal struct {
	status        int
	code, message string
}

func (r refusal) Error() string { return text.Line(r.message + " (" + r.code + ")") }

func (r refusal) Is(target error) bool {
	// The failure of one key in a bulk delete has a code, but no status.
	return target == fs.ErrNotExist && r.status == http.StatusNotFound && r.code != "NoSuchUpload" ||
		target == fs.ErrPermission && (r.status == http.StatusForbidden || r.status == http.StatusUnauthorized || r.code == "AccessDenied")
}

func hasStatus(err error, status int) bool {
	reply, ok := errors.AsType[minio.ErrorResponse](err)
	return ok && reply.StatusCode == status
}
