package nmclient

import (
	"context"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/yarnkit/yarnkit/yarn"
)

func TestACallMadeInAnswerToAnUnreachableNodeGetsItsOwnTry(t *testing.T) {
	d := newDispatcher(t.Context())
	defer d.close()
	unreachable := func(context.Context) error { return io.EOF }
	recovered := func(context.Context) error { return nil }

	second := make(chan error, 1)
	d.add(t.Context(), yarn.Container{}, unreachable, func(error) {
		d.add(t.Context(), yarn.Container{}, recovered, func(err error) { second <- err })
	})
	assert.NoError(t, <-second)
}
