package appmaster

import (
	"context"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
)

// largeResult is a size at which decoding takes far longer than starting a goroutine.
const largeResult = 1 << 20

// A delivery passes one decoded result to the user's handler.
type delivery func() error

func failedDelivery(err error) delivery { return func() error { return err } }

// A decoder holds what a pool needs of its types.
type decoder struct {
	decode func(t *task, output []byte) delivery
	// concurrent is false if decoding calls the user's methods, which may expect Run's goroutine.
	concurrent bool
}

func newDecoder[In, Out any](handle func(Result[In, Out]) error) decoder {
	decode := func(t *task, output []byte) delivery {
		r := &Result[In, Out]{ID: t.id, Err: t.err, Replayed: t.recorded != nil}
		if err := json.Unmarshal(t.input, &r.Input); err != nil {
			return failedDelivery(fmt.Errorf("the input of %v does not survive JSON: %w", t, err))
		}
		if t.err == nil {
			if err := json.Unmarshal(output, &r.Output); err != nil {
				return failedDelivery(fmt.Errorf("the result of %v does not fit the pool's type %T: %w", t, r.Output, err))
			}
		}
		return func() error { return handle(*r) }
	}
	seen := map[reflect.Type]bool{}
	return decoder{decode, !decodesItself(reflect.TypeFor[In](), seen) && !decodesItself(reflect.TypeFor[Out](), seen)}
}

// decodesItself reports whether t, or a type within it, has a method that package json would call.
func decodesItself(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	if p := reflect.PointerTo(t); p.Implements(reflect.TypeFor[json.Unmarshaler]()) || p.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		return true
	}
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			if decodesItself(field.Type, seen) {
				return true
			}
		}
	case reflect.Map:
		return decodesItself(t.Key(), seen) || decodesItself(t.Elem(), seen)
	case reflect.Array, reflect.Slice, reflect.Pointer:
		return decodesItself(t.Elem(), seen)
	}
	return false
}

// deliver passes results to the handler in order, until ctx or the pool ends.
func (p *pool) deliver(ctx context.Context, tasks []*task, d decoder) error {
	var ahead delivery
	for i, t := range tasks {
		if ctx.Err() != nil || p.life.Err() != nil {
			return nil //nolint:nilerr // The caller's loop sees the end too, and reports its cause.
		}
		var current delivery
		switch {
		case ahead != nil:
			current, ahead = ahead, nil
		case d.concurrent && isLargeReplay(t) && i+1 < len(tasks) && isLargeReplay(tasks[i+1]):
			// Decoding is nearly all that a replay has to do, so a second core halves its time.
			next := make(chan delivery, 1)
			go func() { next <- p.decode(tasks[i+1], d) }()
			current, ahead = p.decode(t, d), <-next
		default:
			current = p.decode(t, d)
		}
		if err := current(); err != nil {
			return err
		}
	}
	return nil
}

func isLargeReplay(t *task) bool { return t.recorded != nil && t.recorded.Size() >= largeResult }

func (p *pool) decode(t *task, d decoder) delivery {
	if t.recorded == nil {
		t.err = p.m.explained(p.life, t.err)
		return d.decode(t, t.output)
	}
	output, err := p.replay.Result(t.recorded)
	if err != nil {
		return func() error { return p.m.replayFailed(err) }
	}
	return d.decode(t, output)
}
