package hadoopfs

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/yarnconf"
)

const (
	keyRPCAddress  = "dfs.namenode.rpc-address"
	defaultRPCPort = "8020"
)

// defaultWebPorts are Hadoop 3's. Hadoop 2 clusters must name theirs.
var defaultWebPorts = map[string]string{"http": "9870", "https": "9871"}

// nameNode is the web address of a NameNode.
type nameNode struct {
	scheme  string
	address string
	source  string // what decided the address, for error messages
}

// findNameNodes returns the NameNodes behind the authority of a URL, which is a
// name service or a host.
func findNameNodes(conf *yarnconf.Config, scheme, authority string) ([]nameNode, error) {
	web := webScheme(conf, scheme)
	if suffixes := serviceSuffixes(conf, authority); suffixes != nil {
		var nodes []nameNode
		for _, suffix := range suffixes {
			rpcHost, _ := splitAddress(conf.Get(keyRPCAddress + suffix))
			node := configuredNameNode(conf, web, suffix, rpcHost)
			if host, _ := splitAddress(node.address); host == "" {
				return nil, fmt.Errorf("the name service %s has no address: set %s", authority, node.source)
			}
			nodes = append(nodes, node)
		}
		return nodes, nil
	}

	host, port := splitAddress(authority)
	if scheme != schemeHDFS {
		return []nameNode{{web, net.JoinHostPort(host, cmp.Or(port, defaultWebPorts[web])), "the URL"}}, nil
	}

	// The URL holds an RPC address. Look for the NameNode that has it.
	suffixes := []string{""}
	for _, service := range conf.Strings("dfs.nameservices") {
		suffixes = append(suffixes, serviceSuffixes(conf, service)...)
	}
	_, defaultAuthority, _ := splitLocation(conf.Get("fs.defaultFS"))
	for _, suffix := range slices.Backward(suffixes) {
		if sameRPCAddress(authority, conf.Get(keyRPCAddress+suffix)) || suffix == "" && sameRPCAddress(authority, defaultAuthority) {
			return []nameNode{configuredNameNode(conf, web, suffix, host)}, nil
		}
	}
	// It is another cluster's, of which only the port can be presumed alike.
	node := configuredNameNode(conf, web, "", host)
	_, port = splitAddress(node.address)
	node.address = net.JoinHostPort(host, port)
	return []nameNode{node}, nil
}

// webScheme chooses HTTPS whenever it is on offer.
func webScheme(conf *yarnconf.Config, scheme string) string {
	policy := strings.ToUpper(conf.Get("dfs.http.policy"))
	if scheme == schemeSecureWebHDFS || scheme == schemeHDFS && strings.Contains(policy, "HTTPS") {
		return "https"
	}
	return "http"
}

// serviceSuffixes returns the endings of the keys that describe each NameNode of
// a name service, or nil if there is no such service.
func serviceSuffixes(conf *yarnconf.Config, service string) []string {
	var suffixes []string
	for _, id := range conf.Strings("dfs.ha.namenodes." + service) {
		suffixes = append(suffixes, "."+service+"."+id)
	}
	if suffixes == nil && conf.Get(keyRPCAddress+"."+service) != "" {
		return []string{"." + service}
	}
	return suffixes
}

// configuredNameNode reads a NameNode's web address. That often names every
// interface, which leaves only the RPC host to go by.
func configuredNameNode(conf *yarnconf.Config, web, suffix, rpcHost string) nameNode {
	key := "dfs.namenode." + web + "-address"
	host, port := splitAddress(conf.Get(key + suffix))
	if port == "" {
		_, port = splitAddress(conf.Get(key))
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = rpcHost
	}
	return nameNode{web, net.JoinHostPort(host, cmp.Or(port, defaultWebPorts[web])), key + suffix}
}

func sameRPCAddress(a, b string) bool {
	hostA, portA := splitAddress(a)
	hostB, portB := splitAddress(b)
	return strings.EqualFold(hostA, hostB) && cmp.Or(portA, defaultRPCPort) == cmp.Or(portB, defaultRPCPort)
}

// splitAddress splits a host from its port, which may be absent.
func splitAddress(address string) (host, port string) {
	u := url.URL{Host: strings.TrimSpace(address)}
	return u.Hostname(), u.Port()
}
