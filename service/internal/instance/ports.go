package instance

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"runtime"
	"strconv"
)

// defaultPort is the name under which a check's fixed port is published.
const defaultPort = "default"

// A portRange includes both its ends.
type portRange struct{ first, last int }

// reservePorts picks a free port for each name. Until release is called, no other supervisor on the
// node picks the same, however long the process takes to listen.
func reservePorts(names []string) (ports map[string]uint32, release func(), err error) {
	ephemeral, _ := os.ReadFile("/proc/sys/net/ipv4/ip_local_port_range") // Other systems keep to the usual range.
	return quietRange(string(ephemeral)).reserve(names)
}

// quietRange returns ports above those of well-known servers that the system does not give to
// outgoing connections, any of which could take a port before the process does.
func quietRange(ephemeral string) portRange {
	const lowest, highest, usualEphemeral, fewest = 20000, 65535, 32768, 1000
	var taken portRange
	if _, err := fmt.Sscan(ephemeral, &taken.first, &taken.last); err == nil {
		switch {
		case taken.first-lowest >= fewest:
			return portRange{lowest, taken.first - 1}
		case highest-taken.last >= fewest:
			return portRange{max(lowest, taken.last+1), highest}
		}
	}
	return portRange{lowest, usualEphemeral - 1}
}

func (r portRange) reserve(names []string) (ports map[string]uint32, release func(), err error) {
	var claims []io.Closer
	release = func() {
		for _, claim := range claims {
			_ = claim.Close()
		}
	}
	ports = map[string]uint32{}
	// A random start makes it unlikely that a port which clients still remember is used again soon.
	size := r.last - r.first + 1
	for start, i := rand.N(size), 0; len(claims) < len(names); i++ {
		if i == size {
			release()
			return nil, nil, fmt.Errorf("no port from %d to %d is free: %w", r.first, r.last, err)
		}
		port := r.first + (start+i)%size
		var claim io.Closer
		if claim, err = claimPort(port); err == nil {
			ports[names[len(claims)]] = uint32(port)
			claims = append(claims, claim)
		}
	}
	return ports, release, nil
}

// claimPort fails if a port is in use or claimed. The claim is one of Linux's abstract sockets: all
// who share the ports see it, whichever user they are, and it goes when its process does.
func claimPort(port int) (claim io.Closer, err error) {
	claim = io.NopCloser(nil)
	if runtime.GOOS == "linux" {
		if claim, err = net.ListenPacket("unixgram", "@yarnkit-port-"+strconv.Itoa(port)); err != nil {
			return nil, err
		}
	}
	listener, err := net.Listen("tcp", ":"+strconv.Itoa(port))
	if err != nil {
		_ = claim.Close()
		return nil, err
	}
	_ = listener.Close()
	return claim, nil
}
