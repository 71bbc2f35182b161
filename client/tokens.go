package client

import (
	"context"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// DelegationToken fetches a token with which another process can call the ResourceManager as the
// caller, without Kerberos. Only the user named as renewer can extend its life. On a secured
// cluster, this call and the two that renew and cancel need a Kerberos login: a token will not do.
//
// The token's Service names every ResourceManager, as Java programs expect.
func (c *Client) DelegationToken(ctx context.Context, renewer string) (yarn.Token, error) {
	service, err := c.tokenService(ctx)
	if err != nil {
		return yarn.Token{}, fmt.Errorf("naming the service of a ResourceManager token: %w", err)
	}
	reply, err := c.stub.GetDelegationToken(ctx, &protocol.GetDelegationTokenRequest{Renewer: &renewer})
	if err != nil {
		return yarn.Token{}, err
	}
	token := reply.GetToken().Value()
	token.Service = service
	return token, nil
}

// RenewToken extends the life of a ResourceManager delegation token, and returns when it will now
// expire. The caller must be the token's renewer.
func (c *Client) RenewToken(ctx context.Context, token yarn.Token) (time.Time, error) {
	reply, err := c.stub.RenewDelegationToken(ctx, &protocol.RenewDelegationTokenRequest{Token: protocol.FromToken(token)})
	if err != nil {
		return time.Time{}, err
	}
	return time.UnixMilli(int64(reply.GetNewExpiryTime())), nil
}

// CancelToken revokes a ResourceManager delegation token. The caller must be its owner or renewer.
func (c *Client) CancelToken(ctx context.Context, token yarn.Token) error {
	_, err := c.stub.CancelDelegationToken(ctx, &protocol.CancelDelegationTokenRequest{Token: protocol.FromToken(token)})
	return err
}

func (c *Client) tokenService(ctx context.Context) (string, error) {
	managers, err := c.conf.ResourceManagers(yarnconf.ServiceClient)
	if err != nil {
		return "", err
	}
	services := make([]string, len(managers))
	for i, manager := range managers {
		host, port, err := net.SplitHostPort(strings.ToLower(manager.Address))
		if err != nil {
			return "", err
		}
		if c.conf.Bool("hadoop.security.token.service.use_ip", true) {
			addresses, err := net.DefaultResolver.LookupIP(ctx, "ip4", host) // Hadoop runs on IPv4 alone.
			if err != nil {
				return "", err
			}
			host = addresses[0].String()
		}
		services[i] = net.JoinHostPort(host, port)
	}
	return strings.Join(services, ","), nil
}
