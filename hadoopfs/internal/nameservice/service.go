// Package nameservice finds the NameNodes behind the authority of a URL, and the
// labels that their tokens bear. The native client and WebHDFS share it.
package nameservice

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/yarnkit/yarnkit/internal/wire/location"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// KeyRPCAddress starts the keys that hold NameNodes' RPC addresses.
const KeyRPCAddress = "dfs.namenode.rpc-address"

const defaultRPCPort = "8020"

// Service is one HDFS: a name service, or a single NameNode or Router.
type Service struct {
	// Authority is what the URL said.
	Authority string
	// Name is that of the name service, or empty if the URL names a host.
	Name string
	// HA says that the name service lists NameNodes that take over from each other.
	HA bool
	// NameNodes has at least one entry.
	NameNodes []NameNode
	// Active is the index of the NameNode that answered last.
	Active atomic.Int32

	conf *yarnconf.Config
}

// NameNode is one member of a [Service].
type NameNode struct {
	// RPCAddress is host:port. It is empty if the configuration gives only a web address.
	RPCAddress string
	// KeySuffix ends the keys that describe this NameNode, as in ".ns1.a".
	KeySuffix string
	// Foreign says that the configuration does not mention this NameNode.
	Foreign bool
	// SharesHost says that it is foreign, and that the configuration has another NameNode on its host.
	SharesHost bool
}

// Find does no network I/O.
func Find(conf *yarnconf.Config, authority string) (*Service, error) {
	s := &Service{Authority: authority, conf: conf}
	host, port := SplitAddress(authority)
	if host == "" {
		return nil, fmt.Errorf("%q is neither a name service nor a host with an optional port", authority)
	}
	if s.NameNodes = members(conf, host); s.NameNodes == nil {
		s.NameNodes = []NameNode{atAddress(conf, withPort(authority))}
		return s, nil
	}
	if port != "" && port != defaultRPCPort {
		return nil, fmt.Errorf("%s is a name service, so it takes no port such as %s", host, port)
	}
	s.Name, s.HA = host, len(conf.Strings("dfs.ha.namenodes."+host)) > 0
	return s, nil
}

// members returns nil if there is no name service of that name.
func members(conf *yarnconf.Config, service string) []NameNode {
	var nodes []NameNode
	for _, id := range conf.Strings("dfs.ha.namenodes." + service) {
		suffix := "." + service + "." + id
		nodes = append(nodes, NameNode{RPCAddress: withPort(conf.Get(KeyRPCAddress + suffix)), KeySuffix: suffix})
	}
	if address := conf.Get(KeyRPCAddress + "." + service); nodes == nil && address != "" {
		return []NameNode{{RPCAddress: withPort(address), KeySuffix: "." + service}}
	}
	return nodes
}

// atAddress looks for the keys that describe the NameNode with this RPC address.
func atAddress(conf *yarnconf.Config, address string) NameNode {
	known := []NameNode{
		{RPCAddress: withPort(location.ParseDefault(conf.Get("fs.defaultFS")).Authority)},
		{RPCAddress: withPort(conf.Get(KeyRPCAddress))},
	}
	for _, service := range conf.Strings("dfs.nameservices") {
		known = append(known, members(conf, service)...)
	}
	for _, node := range slices.Backward(known) {
		if strings.EqualFold(node.RPCAddress, address) {
			return NameNode{RPCAddress: address, KeySuffix: node.KeySuffix}
		}
	}
	host, _ := SplitAddress(address)
	sharesHost := slices.ContainsFunc(known, func(node NameNode) bool {
		knownHost, _ := SplitAddress(node.RPCAddress)
		return strings.EqualFold(knownHost, host)
	})
	return NameNode{RPCAddress: address, Foreign: true, SharesHost: sharesHost}
}

// TokenServices returns the labels that an HDFS token for s may bear, starting
// with the one that Hadoop's own client looks for on a node.
func (s *Service) TokenServices(ctx context.Context) ([]string, error) {
	if s.HA {
		return []string{"ha-hdfs:" + s.Name}, nil
	}
	return AddressServices(ctx, s.conf, s.NameNodes[0].RPCAddress)
}

// AddressServices is [Service.TokenServices] for a single daemon at host:port.
func AddressServices(ctx context.Context, conf *yarnconf.Config, address string) ([]string, error) {
	if !conf.Bool("hadoop.security.token.service.use_ip", true) {
		return []string{address}, nil
	}
	host, port := SplitAddress(address)
	ips, err := net.DefaultResolver.LookupIP(ctx, "ip4", host) // Hadoop runs on IPv4 alone.
	if err != nil {
		return nil, fmt.Errorf("tokens are labelled with the NameNode's IP address: %w", err)
	}
	var services []string
	for _, ip := range ips {
		services = append(services, net.JoinHostPort(ip.String(), port))
	}
	return append(services, address), nil
}

// SplitAddress splits a host from its port, which may be absent.
func SplitAddress(address string) (host, port string) {
	u := url.URL{Host: strings.TrimSpace(address)}
	return u.Hostname(), u.Port()
}

// withPort adds the default RPC port to an address that lacks one.
func withPort(address string) string {
	host, port := SplitAddress(address)
	if host == "" {
		return ""
	}
	return net.JoinHostPort(host, cmp.Or(port, defaultRPCPort))
}
