package kerberos

import (
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var etl = principal{"etl", "R.TEST"}

// keytabWith has a key for each pair of a version and the second at which it was written.
func keytabWith(t testing.TB, entries ...[2]int) *keytab.Keytab {
	table := keytab.New()
	for _, e := range entries {
		require.NoError(t, table.AddEntry(etl.name, etl.realm, "password", time.Unix(int64(e[1]), 0), uint8(e[0]), etypeID.AES128_CTS_HMAC_SHA1_96))
	}
	return table
}

func TestTheHighestVersionIsTriedAndThenOneOther(t *testing.T) {
	for _, tc := range []struct {
		entries [][2]int
		want    []uint32
	}{
		{[][2]int{{3, 1}, {3, 2}}, []uint32{3}},
		{[][2]int{{2, 1}, {3, 1}, {4, 1}}, []uint32{4, 3}},
		{[][2]int{{3, 1}, {2, 2}}, []uint32{3, 2}},
		{[][2]int{{7, 1}, {8, 2}, {1, 3}}, []uint32{8, 1}},
	} {
		var versions []uint32
		for _, set := range worthTrying(keySets(keytabWith(t, tc.entries...), etl)) {
			versions = append(versions, set.version)
		}
		assert.Equal(t, tc.want, versions, tc.entries)
	}
}

func FuzzKeytab(f *testing.F) {
	seed, err := keytabWith(f, [2]int{2, 1}, [2]int{3, 1}).Marshal()
	require.NoError(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		table := keytab.New()
		if !parses(table.Unmarshal, data) {
			return
		}
		for _, set := range worthTrying(keySets(table, etl)) {
			require.Len(t, keySets(set.keytab(etl, 1), etl), 1)
		}
	})
}
