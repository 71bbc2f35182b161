package s3

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"syscall"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/encrypt"
	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/store"
	"github.com/yarnkit/yarnkit/internal/web"
)

const (
	// An upload has at most 10,000 parts, so their size doubles after each thousand.
	firstPartSize = 8 << 20
	partsPerSize  = 1000
	partsInFlight = 3
	abortTimeout  = 10 * time.Second
)

func (b *bucket) Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	if length == 0 { // HTTP has no empty range.
		if _, err := b.Stat(ctx, name); err != nil {
			return nil, err
		}
		return http.NoBody, nil
	}
	var version string // the object's ETag, once it is known
	get := func(offset, length int64) (io.ReadCloser, error) {
		options := minio.GetObjectOptions{ServerSideEncryption: b.encryption}
		switch {
		case length == 0:
			return http.NoBody, nil
		case length > 0 && offset+length > 0:
			options.Set("Range", fmt.Sprintf("bytes=%d-%d", offset, offset+length-1))
		case offset > 0:
			options.Set("Range", fmt.Sprintf("bytes=%d-", offset))
		}
		body, object, _, err := b.client.GetObject(ctx, b.name, keyOf(name), options)
		switch {
		case hasStatus(err, http.StatusRequestedRangeNotSatisfiable) && version == "":
			return http.NoBody, nil
		case err != nil:
			return nil, b.pathError(ctx, "read", name, err)
		case version != "" && object.ETag != version:
			_ = body.Close()
			return nil, b.pathError(ctx, "read", name, errors.New("the file changed while it was being read"))
		}
		version = object.ETag
		return web.ReplyBody(ctx, body, b.client.EndpointURL().Host), nil
	}
	body, err := get(offset, length)
	if err != nil {
		return nil, err
	}
	return store.Resume(body, offset, length, get), nil
}

// Create writes to the final name, since an object appears only once its upload is complete.
func (b *bucket) Create(ctx context.Context, name string, content io.Reader, _ fs.FileMode) error {
	if folder, err := b.isFolder(ctx, name); folder {
		return b.pathError(ctx, "create", name, syscall.EISDIR)
	} else if err != nil && !hasStatus(err, http.StatusForbidden) { // A policy may allow writes and no listing.
		return b.pathError(ctx, "create", name, err)
	}
	content = store.WithContext(ctx, content)
	first, err := io.ReadAll(io.LimitReader(content, firstPartSize))
	switch {
	case err != nil:
	case len(first) < firstPartSize:
		err = b.put(ctx, keyOf(name), first)
	default:
		err = b.putInParts(ctx, keyOf(name), first, content)
	}
	return b.pathError(ctx, "create", name, err)
}

func (b *bucket) put(ctx context.Context, key string, content []byte) error {
	options := minio.PutObjectOptions{ServerSideEncryption: b.encryption, DisableContentSha256: true}
	_, err := b.client.PutObject(ctx, b.name, key, bytes.NewReader(content), int64(len(content)), checksum(content), "", options)
	return err
}

// putInParts is not left to the library, which takes a source that fails with
// io.ErrUnexpectedEOF to have ended, and would store a short file.
func (b *bucket) putInParts(ctx context.Context, key string, first []byte, rest io.Reader) error {
	options := minio.PutObjectOptions{ServerSideEncryption: b.encryption}
	id, err := b.client.NewMultipartUpload(ctx, b.name, key, options)
	if err != nil {
		return err
	}
	parts, err := b.sendParts(ctx, key, id, first, rest)
	if err == nil {
		_, err = b.client.CompleteMultipartUpload(ctx, b.name, key, id, parts, minio.PutObjectOptions{ServerSideEncryption: b.customerKey()})
	}
	if err != nil { // Parts are invisible, but are paid for until they are removed.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), abortTimeout)
		defer cancel()
		if abortErr := b.client.AbortMultipartUpload(ctx, b.name, key, id); abortErr != nil {
			b.logger.WarnContext(ctx, "could not remove the parts of a failed upload", "url", b.URL("/"+key), "error", abortErr)
		}
	}
	return err
}

func (b *bucket) sendParts(ctx context.Context, key, id string, data []byte, rest io.Reader) ([]minio.CompletePart, error) {
	var sent []*minio.CompletePart
	var readErr error
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(partsInFlight)
	for len(data) > 0 && readErr == nil {
		part, content := &minio.CompletePart{PartNumber: len(sent) + 1}, data
		sent = append(sent, part)
		group.Go(func() error {
			options := minio.PutObjectPartOptions{Md5Base64: checksum(content), SSE: b.customerKey(), DisableContentSha256: true}
			stored, err := b.client.PutObjectPart(ctx, b.name, key, id, part.PartNumber, bytes.NewReader(content), int64(len(content)), options)
			part.ETag = stored.ETag
			return err
		})
		size := int64(firstPartSize) << (len(sent) / partsPerSize)
		next := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		_, readErr = next.ReadFrom(io.LimitReader(store.WithContext(ctx, rest), size))
		data = next.Bytes()
	}
	if err := cmp.Or(group.Wait(), readErr); err != nil {
		return nil, err
	}
	parts := make([]minio.CompletePart, len(sent))
	for i, part := range sent {
		parts[i] = *part
	}
	return parts, nil
}

// customerKey returns the key for SSE-C, if there is one. It is the only kind of encryption that each part repeats.
func (b *bucket) customerKey() encrypt.ServerSide {
	if b.encryption != nil && b.encryption.Type() == encrypt.SSEC {
		return b.encryption
	}
	return nil
}

// checksum lets the store refuse content that was damaged on the way.
func checksum(content []byte) string {
	sum := md5.Sum(content)
	return base64.StdEncoding.EncodeToString(sum[:])
}
