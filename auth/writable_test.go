package auth

import (
	"encoding/hex"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestIntegersChangeSizeWhereHadoopsDo(t *testing.T) {
	for n, want := range map[int64]string{
		0: "00", 127: "7f", 128: "8f80", 255: "8fff", 256: "8e0100", math.MaxInt64: "887fffffffffffffff",
		-1: "ff", -112: "90", -113: "8770", -257: "860100", math.MinInt64: "807fffffffffffffff",
	} {
		encoded := appendVarInt(nil, n)
		assert.Equal(t, want, hex.EncodeToString(encoded), n)
		assert.Equal(t, n, newWritableReader(encoded).Int())
	}
}

func TestALengthPastTheEndIsAnError(t *testing.T) {
	for _, data := range [][]byte{{}, {2, 'a'}, {0xff}, {0x8e, 1}, appendVarInt(nil, math.MaxInt64)} {
		r := newWritableReader(data)
		assert.Nil(t, r.Bytes())
		assert.ErrorIs(t, r.Err(), errTruncated, "%x", data)
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add(int64(-113), "text")
	f.Fuzz(func(t *testing.T, n int64, text string) {
		r := newWritableReader(appendWithLength(appendVarInt(nil, n), text))
		require.Equal(t, n, r.Int())
		require.Equal(t, text, r.Text())
		require.NoError(t, r.Err())
	})
}
