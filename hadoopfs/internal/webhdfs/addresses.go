package webhdfs

import (
	"cmp"
	"fmt"
	"net"
	"strings"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/nameservice"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// defaultWebPorts are Hadoop 3's. Hadoop 2 clusters must name theirs.
var defaultWebPorts = map[string]string{"http": "9870", "https": "9871"}

// nameNode is the web address of a NameNode.
type nameNode struct {
	scheme  string
	address string // empty if there is no telling
	source  string // what decided the address, for error messages
}

// webAddresses has an entry for each NameNode of service, in the same order.
func webAddresses(conf *yarnconf.Config, scheme string, service *nameservice.Service) ([]nameNode, error) {
	web := webScheme(conf, scheme)
	if scheme != schemeHDFS && service.Name == "" {
		host, port := nameservice.SplitAddress(service.Authority)
		return []nameNode{{web, net.JoinHostPort(host, cmp.Or(port, defaultWebPorts[web])), "the URL"}}, nil
	}
	var nodes []nameNode
	for _, member := range service.NameNodes {
		key := "dfs.namenode." + web + "-address"
		if member.SharesHost { // The usual web port there is the other NameNode's, with other files behind it.
			nodes = append(nodes, nameNode{scheme: web, source: key + ".NAME, once it is listed as a name service"})
			continue
		}
		host, port := nameservice.SplitAddress(conf.Get(key + member.KeySuffix))
		if port == "" {
			_, port = nameservice.SplitAddress(conf.Get(key))
		}
		// The key often names every interface. Of another cluster's NameNode, only the port can be presumed alike.
		if host == "" || net.ParseIP(host).IsUnspecified() || member.Foreign {
			host, _ = nameservice.SplitAddress(member.RPCAddress)
		}
		if host == "" {
			return nil, fmt.Errorf("the name service %s has no address: set %s", service.Name, key+member.KeySuffix)
		}
		nodes = append(nodes, nameNode{web, net.JoinHostPort(host, cmp.Or(port, defaultWebPorts[web])), key + member.KeySuffix})
	}
	return nodes, nil
}

// webScheme chooses HTTPS whenever it is on offer.
func webScheme(conf *yarnconf.Config, scheme string) string {
	policy := strings.ToUpper(conf.Get("dfs.http.policy"))
	if scheme == schemeSecureWebHDFS || scheme == schemeHDFS && strings.Contains(policy, "HTTPS") {
		return "https"
	}
	return "http"
}
