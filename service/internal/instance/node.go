package instance

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"
)

// resolveLimit keeps a name server that is down from holding up the instance.
const resolveLimit = 5 * time.Second

// A node is the machine that the instance runs on.
type node struct {
	name string
	// ip is what the name resolves to, if it does.
	ip string
	// addresses are where checks connect. They are those of the name, which clients use, so a process
	// that listens only where clients cannot reach it is not ready. Where the node has none of them,
	// as behind NAT, the process must listen on all addresses, and loopback will do.
	addresses []netip.Addr
}

func findNode(ctx context.Context, name string) node {
	n := node{name: cmp.Or(name, "localhost")}
	ctx, cancel := context.WithTimeout(ctx, resolveLimit)
	defer cancel()
	resolved, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", n.name) // Its peers may know a name that it does not.
	for i := range resolved {
		resolved[i] = resolved[i].Unmap()
	}
	slices.SortStableFunc(resolved, func(a, b netip.Addr) int { return a.BitLen() - b.BitLen() }) // IPv4 first
	if len(resolved) > 0 {
		n.ip = resolved[0].String()
	}
	n.addresses = slices.DeleteFunc(resolved, func(ip netip.Addr) bool { return !isLocal(ip) })
	if len(n.addresses) == 0 {
		n.addresses = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1})}
	}
	return n
}

func isLocal(ip netip.Addr) bool {
	conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(ip, 0)))
	return err == nil && conn.Close() == nil
}

// is reports whether host means this node.
func (n node) is(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return strings.EqualFold(host, n.name) || strings.EqualFold(host, "localhost") || ip.IsLoopback() || slices.Contains(n.addresses, ip)
}

// dial connects without resolving the node's name again, so that no check depends on a name server.
func (n node) dial(ctx context.Context, network, address string) (net.Conn, error) {
	var dialer net.Dialer
	host, port, err := net.SplitHostPort(address)
	if err != nil || !strings.EqualFold(host, n.name) {
		return dialer.DialContext(ctx, network, address)
	}
	var first error
	for _, ip := range n.addresses {
		conn, err := dialer.DialContext(ctx, network, net.JoinHostPort(ip.String(), port))
		if err == nil {
			return conn, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}
