package hdfs

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheCipherCanStartAnywhereEvenWhereItsCounterCarries(t *testing.T) {
	key, iv := make([]byte, 16), append(bytes.Repeat([]byte{0xFF}, 15), 0xFE)
	keystream := func(offset int) []byte {
		stream, err := counterMode(key, iv, int64(offset))
		require.NoError(t, err)
		out := make([]byte, 100-offset)
		stream.XORKeyStream(out, out)
		return out
	}
	for offset := range 100 {
		assert.Equal(t, keystream(0)[offset:], keystream(offset), offset)
	}
}
