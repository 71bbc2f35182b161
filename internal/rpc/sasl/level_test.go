package sasl

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestChooseNeverSettlesForLess(t *testing.T) {
	for _, tc := range []struct {
		configured string
		offered    Levels
		want       Level // 0 for a refusal
	}{
		{"", allLevels, Authentication},
		{" Privacy , authentication", allLevels, Privacy},
		{"authentication,privacy", allLevels, Authentication},
		{"privacy,integrity", Levels{Authentication, Integrity}, Integrity},
		{"authentication", Levels{Privacy}, Privacy},
		{"privacy", Levels{Authentication, Integrity}, 0},
		{"integrity", Levels{Authentication}, 0},
		{"authentication", nil, 0},
	} {
		levels, err := ParseLevels(tc.configured)
		require.NoError(t, err)
		got, err := levels.Choose(tc.offered)
		assert.Equal(t, tc.want, got, "%q from %v", tc.configured, tc.offered)
		assert.Equal(t, tc.want == 0, err != nil)
	}
}

func TestAnUnknownLevelIsNamed(t *testing.T) {
	_, err := ParseLevels("integrity,private")
	assert.ErrorContains(t, err, `"private" is not`)
}
