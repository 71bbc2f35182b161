package s3

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/encrypt"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const (
	// maxTries takes a request through some seconds of throttling or outage.
	maxTries = 6
	// credentialsTimeout bounds a request for temporary credentials.
	credentialsTimeout = 30 * time.Second
)

func init() {
	for _, scheme := range []string{"s3a", "s3"} {
		hadoopfs.Register(scheme, func(conf *yarnconf.Config, name string, options hadoopfs.Options) (hadoopfs.FS, error) {
			return open(conf, scheme, name, options)
		})
	}
}

// bucket is a [hadoopfs.FS].
type bucket struct {
	scheme, name string
	user         string
	logger       *slog.Logger
	client       minio.Core
	transport    *http.Transport
	encryption   encrypt.ServerSide
}

func open(conf *yarnconf.Config, scheme, name string, options hadoopfs.Options) (hadoopfs.FS, error) {
	if name == "" {
		return nil, errors.New("it names no bucket, as " + scheme + "://bucket/path does")
	}
	s := settings{conf, name, options.Credentials.TokenFile().Secrets}
	endpoint, endpointErr := s.endpoint()
	encryption, encryptionErr := s.encryption()
	transport, transportErr := s.transport(options.Dial)
	if err := errors.Join(endpointErr, encryptionErr, transportErr); err != nil {
		return nil, err
	}
	// Services that hand out credentials are often local to the machine, and no proxy can reach those.
	direct := transport.Clone()
	direct.DisableKeepAlives = true
	direct.Proxy = func(r *http.Request) (*url.URL, error) {
		if r.URL.Scheme == "http" {
			return nil, nil
		}
		return transport.Proxy(r)
	}
	keys, err := s.credentials(&http.Client{Transport: direct, Timeout: credentialsTimeout})
	if err != nil {
		return nil, err
	}
	client, err := minio.NewCore(endpoint.Host, &minio.Options{
		Creds: keys, Secure: endpoint.Scheme == "https", Transport: transport,
		Region: s.region(), BucketLookup: s.bucketLookup(), MaxRetries: maxTries,
	})
	if err != nil {
		return nil, err
	}
	return &bucket{
		scheme: scheme, name: name, user: options.Credentials.User(), logger: options.Logger,
		client: *client, transport: transport, encryption: encryption,
	}, nil
}

func (b *bucket) URL(name string) string { return b.scheme + "://" + b.name + name }

func (b *bucket) Home(context.Context) (string, error) { return path.Join("/user", b.user), nil }

func (*bucket) HasPermissions(string) bool { return false }

func (b *bucket) Close() error {
	b.transport.CloseIdleConnections()
	return nil
}

// keyOf returns the key of the object that is the file name. It is empty for the root.
func keyOf(name string) string { return path.Join("/", name)[1:] }

// prefixOf returns what starts the keys in the folder name.
func prefixOf(name string) string { return strings.TrimPrefix(keyOf(name)+"/", "/") }

// fileInfo keeps whole seconds, because a NodeManager compares the time with the
// Last-Modified header, while a listing may have milliseconds.
func fileInfo(name string, object minio.ObjectInfo) hadoopfs.FileInfo {
	return hadoopfs.FileInfo{Name: name, Size: object.Size, ModTime: time.Unix(object.LastModified.Unix(), 0), Mode: 0o666}
}

func folderInfo(name string) hadoopfs.FileInfo {
	return hadoopfs.FileInfo{Name: name, Mode: fs.ModeDir | 0o777}
}
