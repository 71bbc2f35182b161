package yarnconf

import (
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
)

// Service is one of the ports on which a ResourceManager listens.
type Service int

// The services of a ResourceManager.
const (
	ServiceClient    Service = iota + 1 // ApplicationClientProtocol, by default on port 8032
	ServiceScheduler                    // ApplicationMasterProtocol, by default on port 8030
	ServiceWeb                          // web pages and REST, on port 8088, or 8090 if yarn.http.policy is HTTPS_ONLY
)

// ResourceManager is where one ResourceManager offers a [Service].
type ResourceManager struct {
	ID      string // its name in yarn.resourcemanager.ha.rm-ids; empty without high availability
	Address string // host:port
}

const (
	hostnameKey  = "yarn.resourcemanager.hostname"
	haEnabledKey = "yarn.resourcemanager.ha.enabled"
	haIDsKey     = "yarn.resourcemanager.ha.rm-ids"
)

// ResourceManagers returns the addresses of a service: one, or under high
// availability one for each ResourceManager, in the configured order.
//
// Hadoop's default, a ResourceManager on this machine, applies only if a
// yarn-site.xml was read. Otherwise, with no address set, the error matches
// [ErrNotFound].
func (c *Config) ResourceManagers(service Service) ([]ResourceManager, error) {
	key, port, err := c.serviceKey(service)
	if err != nil {
		return nil, err
	}
	if !c.Bool(haEnabledKey, false) {
		if !c.describesYARN && !c.isChosen(key) && !c.isChosen(hostnameKey) {
			return nil, fmt.Errorf("%w: there is no %s, and neither %s nor %s is set", ErrNotFound, yarnSite, hostnameKey, key)
		}
		address, err := c.address(key, port)
		if err != nil {
			return nil, err
		}
		return []ResourceManager{{Address: address}}, nil
	}

	var all []ResourceManager
	for _, id := range c.Strings(haIDsKey) {
		own := key + "." + id
		if !c.isChosen(own) {
			own = hostnameKey + "." + id
		}
		if !c.isChosen(own) {
			return nil, c.errorf(haIDsKey, "it lists %q, but neither %s nor %s.%s is set", id, own, key, id)
		}
		address, err := c.address(own, port)
		if err != nil {
			return nil, err
		}
		all = append(all, ResourceManager{ID: id, Address: address})
	}
	if len(all) == 0 {
		return nil, c.errorf(haEnabledKey, "it is true, but %s lists no ResourceManager", haIDsKey)
	}
	return all, nil
}

func (c *Config) serviceKey(service Service) (key, defaultPort string, err error) {
	switch service {
	case ServiceClient:
		return "yarn.resourcemanager.address", "8032", nil
	case ServiceScheduler:
		return "yarn.resourcemanager.scheduler.address", "8030", nil
	case ServiceWeb:
		if strings.EqualFold(c.Get("yarn.http.policy"), "HTTPS_ONLY") {
			return "yarn.resourcemanager.webapp.https.address", "8090", nil
		}
		return "yarn.resourcemanager.webapp.address", "8088", nil
	}
	return "", "", fmt.Errorf("unknown ResourceManager service %d", service)
}

// isChosen reports whether somebody set key, as opposed to its having a default.
func (c *Config) isChosen(key string) bool {
	source := c.Source(key)
	return source != "" && source != SourceDefault
}

// address reads a host, a host:port or, as Hadoop also allows, a URL.
func (c *Config) address(key, defaultPort string) (string, error) {
	text, err := c.trimmed(key)
	if err != nil {
		return "", err
	}
	if ref := reference.FindString(text); ref != "" {
		return "", c.errorf(key, "%s has no value", ref)
	}
	link := text
	if !strings.Contains(link, "://") {
		link = "//" + link
	}
	u, err := url.Parse(link)
	if err != nil || u.Hostname() == "" {
		return "", c.errorf(key, "%q is not a host:port address", text)
	}
	port := u.Port()
	if port == "" {
		port = defaultPort
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", c.errorf(key, "%s is not a port number", port)
	}
	return net.JoinHostPort(u.Hostname(), port), nil
}
