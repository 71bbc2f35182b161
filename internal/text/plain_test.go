package text_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/yarnkit/yarnkit/internal/text"
)

func TestNothingThatSteersATerminalSurvives(t *testing.T) {
	raw := "a\x1b]0;title\a\r\n\tb\rc\u009b2J\u202ed\x9b é"
	assert.Equal(t, `a\x1b]0;title\a`+"\n\t"+`b\rc\u009b2J\u202ed`+"\ufffd é", text.Block(raw))
	assert.Equal(t, `a\x1b]0;title\a b\rc\u009b2J\u202ed`+"\ufffd é", text.Line(raw))
}
