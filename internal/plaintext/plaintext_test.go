package plaintext_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/yarnkit/yarnkit/internal/plaintext"
)

func TestNothingThatSteersATerminalSurvives(t *testing.T) {
	text := "a\x1b]0;title\a\r\n\tb\rc\u009b2J\u202ed\x9b é"
	assert.Equal(t, `a\x1b]0;title\a`+"\n\t"+`b\rc\u009b2J\u202ed`+"\ufffd é", plaintext.Block(text))
	assert.Equal(t, `a\x1b]0;title\a b\rc\u009b2J\u202ed`+"\ufffd é", plaintext.Line(text))
}
