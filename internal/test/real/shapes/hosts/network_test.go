//go:build hadoop

package hosts

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachNodeIsAHostOfItsOwn(t *testing.T) {
	c := shared.Cluster(t)
	for _, nm := range c.NodeManagers {
		out, err := nm.Enter(c.Command(t, "bash", "-c", "hostname; hostname -i")).CombinedOutput()
		require.NoError(t, err, "%s", out)
		assert.Equal(t, nm.Host+"\n127.0.1.1\n", string(out))

		addresses, err := net.LookupIP(nm.Host)
		require.NoError(t, err)
		assert.False(t, addresses[0].IsLoopback(), "the master's view of %s", nm.Host)
	}
}

func TestACutIsSilentAndLosesNoConnection(t *testing.T) {
	nm := shared.Cluster(t).NodeManagers[0]
	conn, err := net.Dial("tcp", nm.WebAddress)
	require.NoError(t, err)
	defer conn.Close()

	nm.CutOff(t)
	_, err = fmt.Fprint(conn, "GET /ws/v1/node/info HTTP/1.0\r\n\r\n")
	require.NoError(t, err)
	// That is longer than Linux takes to give up on a neighbour that does not answer.
	_, err = net.DialTimeout("tcp", nm.WebAddress, 4*time.Second)
	assert.True(t, os.IsTimeout(err), "a dial ended with: %v", err)

	nm.Reconnect(t)
	require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	status, err := bufio.NewReader(conn).ReadString('\n')
	require.NoError(t, err)
	assert.Contains(t, status, "200 OK")
}

func TestJavaRunsOnTheseHosts(t *testing.T) { shared.Cluster(t).RunJavaShell(t, 4) }
