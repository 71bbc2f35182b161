// Package kms is a client of Hadoop's key management server, which holds the keys
// of HDFS's encryption zones.
package kms

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// Client is safe for concurrent use.
type Client struct {
	conf    *yarnconf.Config
	uri     string
	servers []url.URL    // equal to each other
	first   atomic.Int32 // index of the server that answered last
	timeout time.Duration
	web     *web.Client
}

// uriForm has the groups scheme, hosts, port and path.
var uriForm = regexp.MustCompile(`^(?i:kms)://(https?)@([^/:@\s]+)(?::(\d+))?(/\S*)?$`)

// IsURI reports whether a key provider's URI names a KMS, as opposed to a key store.
func IsURI(uri string) bool { return strings.HasPrefix(strings.ToLower(uri), "kms://") }

// New returns a client of the KMS at a URI such as "kms://https@a;b:9600/kms". It does no network I/O.
func New(conf *yarnconf.Config, uri string, options caller.Options) (*Client, error) {
	parts := uriForm.FindStringSubmatch(uri)
	if parts == nil {
		return nil, fmt.Errorf("the key provider %q is not a KMS, such as kms://https@host:9600/kms: %w", uri, errors.ErrUnsupported)
	}
	timeout, err := conf.Duration("hadoop.security.kms.client.timeout", time.Minute, time.Second)
	if err != nil {
		return nil, err
	}
	c := &Client{conf: conf, uri: uri, timeout: timeout}
	if timeout <= 0 {
		c.timeout = time.Minute
	}
	for host := range strings.SplitSeq(parts[2], ";") {
		if host == "" {
			return nil, fmt.Errorf("the KMS %q has an empty host", uri)
		}
		if port := parts[3]; port != "" {
			host = net.JoinHostPort(host, port)
		}
		c.servers = append(c.servers, url.URL{Scheme: parts[1], Host: host, Path: path.Join("/", parts[4], "v1") + "/"})
	}
	c.web, err = web.New(conf, options)
	return c, err
}

// URI returns what [New] was given.
func (c *Client) URI() string { return c.uri }

// Close closes the connections that are not in use.
func (c *Client) Close() { c.web.Close() }

// An EncryptedKey is a file's key as the NameNode stores it.
type EncryptedKey struct {
	// Name and Version are those of the zone's key.
	Name, Version string
	IV, Material  []byte
}

// Decrypt returns a file's key.
func (c *Client) Decrypt(ctx context.Context, key EncryptedKey) ([]byte, error) {
	// Package json writes bytes in base64, as the server expects. It cannot fail on these types.
	body, _ := json.Marshal(struct {
		Name     string `json:"name"`
		IV       []byte `json:"iv"`
		Material []byte `json:"material"`
	}{key.Name, key.IV, key.Material})
	request := web.Request{Method: http.MethodPost, Query: url.Values{"eek_op": {"decrypt"}}, JSON: body}
	request.Delegation, request.DelegationInHeader = c.heldToken(ctx), true

	var reply struct{ Material string }
	if err := c.call(ctx, "keyversion/"+key.Version+"/_eek", request, &reply); err != nil {
		return nil, fmt.Errorf("decrypting with the key %q as %s: %w", key.Name, c.web.Credentials().User(), err)
	}
	// Servers differ in which base64 they write.
	material, err := base64.RawURLEncoding.DecodeString(strings.NewReplacer("+", "-", "/", "_", "=", "").Replace(reply.Material))
	if err != nil {
		return nil, fmt.Errorf("the KMS %s sent a key that is not base64", c.uri)
	}
	return material, nil
}

// call asks each server in turn until one serves or refuses the request. A nil reply stands for an empty one.
func (c *Client) call(ctx context.Context, resource string, request web.Request, reply any) error {
	var silent web.NoneActive
	var fault error // of a server that is up, but whose key store may not be
	first := int(c.first.Load())
	for i := range c.servers {
		index := (first + i) % len(c.servers)
		request.URL, request.KerberosOnly = web.WithPath(c.servers[index], c.servers[index].Path+resource), true
		err := c.ask(ctx, request, reply)
		if ctx.Err() != nil && err != nil {
			return pace.ContextError(ctx)
		}
		switch status, refused := errors.AsType[*web.StatusError](err); {
		case errors.Is(err, yarn.ErrUnreachable), refused && status.Status >= http.StatusBadGateway:
			silent = append(silent, err)
		case refused && status.Status == http.StatusInternalServerError:
			fault = err
		default:
			c.first.Store(int32(index))
			if err != nil {
				return fmt.Errorf("the KMS: %w", err)
			}
			return nil
		}
	}
	if fault != nil {
		return fmt.Errorf("the KMS: %w", fault)
	}
	return fmt.Errorf("cannot reach the KMS: %w", silent)
}

func (c *Client) ask(ctx context.Context, request web.Request, reply any) error {
	silence := &web.ConnectionError{Address: request.URL.Host, Err: fmt.Errorf("no answer within %v", c.timeout)}
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, silence)
	defer cancel()
	resp, err := c.web.Do(ctx, request)
	if err != nil {
		return err
	}
	if reply == nil && resp.StatusCode == http.StatusOK {
		web.Discard(resp)
		return nil
	}
	return web.DecodeJSON(resp, reply)
}
