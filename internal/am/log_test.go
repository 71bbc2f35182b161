package am

import (
	"io"
	"log/slog"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStalledHandlerHoldsUpNobodyAndHearsWhatItMissed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, w := io.Pipe()
		log := NewLog(slog.New(slog.NewTextHandler(w, nil)))
		log.Logger.Debug("below the level")
		log.Logger.With("a", 1).Info("first")
		synctest.Wait()
		for i := range maxBacklog + 3 {
			log.Logger.Info(strconv.Itoa(i))
		}
		go func() { log.Flush(); w.Close() }()

		text, err := io.ReadAll(r)
		require.NoError(t, err)
		lines := strings.Split(strings.TrimSpace(string(text)), "\n")
		require.Len(t, lines, 1+maxBacklog+1)
		assert.Contains(t, lines[0], "msg=first a=1")
		assert.Contains(t, lines[maxBacklog], "msg="+strconv.Itoa(maxBacklog-1))
		assert.Contains(t, lines[maxBacklog+1], "count=3")
	})
}
