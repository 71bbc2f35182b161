package console

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLiveProgressMakesWayForOutput(t *testing.T) {
	var screen strings.Builder
	c := &Console{stdout: &screen, stderr: &screen, terminal: true, sharedTerminal: true}
	c.setProgress("one")
	require.NoError(t, c.Output([]byte("half")))
	c.setProgress("two") // must not overwrite the unfinished line
	require.NoError(t, c.Output([]byte(" a line\nmore")))
	c.Printf("news")
	c.setProgress("")

	legible := strings.NewReplacer("\x1b[?7l", "[", "\x1b[?7h", "]", "\r\x1b[K", "<erase>")
	require.Equal(t, "[one]<erase>half a line\nmore\nnews\n[two]<erase>", legible.Replace(screen.String()))
}
