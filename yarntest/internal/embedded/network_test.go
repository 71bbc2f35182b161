package embedded

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// This is the layout on macOS, where 127.0.0.2 is not an address.
func TestNodesThatShareAHostDifferByPort(t *testing.T) {
	c, err := Start(Config{Nodes: make([]NodeConfig, 3), SharedHost: true})
	require.NoError(t, err)
	defer c.Close()
	ports := map[int]bool{}
	for _, node := range c.Nodes() {
		assert.Equal(t, "127.0.0.1", node.Host)
		ports[node.Port] = true
	}
	assert.Len(t, ports, 3)
}
