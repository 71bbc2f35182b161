//go:build linux

package instance

import (
	"fmt"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPortsAreNotEphemeral(t *testing.T) {
	for ephemeral, want := range map[string]portRange{
		"32768\t60999\n": {20000, 32767},
		"10000\t50000\n": {50001, 65535},
		"1024\t65535\n":  {20000, 32767},
		"":               {20000, 32767},
	} {
		assert.Equal(t, want, quietRange(ephemeral), ephemeral)
	}
}

func TestAPortIsNotPickedWhileItIsReservedOrInUse(t *testing.T) {
	ports, release, err := reservePorts([]string{"a", "b"})
	require.NoError(t, err)
	assert.NotEqual(t, ports["a"], ports["b"])
	onlyA := portRange{int(ports["a"]), int(ports["a"])}
	_, _, err = onlyA.reserve([]string{"c"})
	require.ErrorContains(t, err, "is free")

	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", ports["a"]))
	require.NoError(t, err, "a reservation leaves the port to the process")
	release()
	_, _, err = onlyA.reserve([]string{"c"})
	require.ErrorContains(t, err, "is free")

	require.NoError(t, listener.Close())
	again, release, err := onlyA.reserve([]string{"c"})
	require.NoError(t, err)
	release()
	assert.Equal(t, ports["a"], again["c"])
}
