package text_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/yarnkit/yarnkit/internal/text"
)

func TestOnlyANearNameIsSuggested(t *testing.T) {
	known := []string{"yarn.io/fpga", "yarn.io/gpu", "scratch", "x"}
	for name, want := range map[string]string{"GPU": "yarn.io/gpu", "nvidia.com/gpu": "yarn.io/gpu", "gpus": "yarn.io/gpu", "scrathc": "scratch"} {
		assert.Equal(t, ` (did you mean "`+want+`"?)`, text.DidYouMean(name, known))
	}
	for _, name := range []string{"y", "disk", ""} {
		assert.Empty(t, text.DidYouMean(name, known), name)
	}
}
