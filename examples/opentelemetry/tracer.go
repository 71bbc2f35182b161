package main

import (
	"context"
	"errors"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/yarnkit/yarnkit/yarn"
)

// spans returns a hook that makes a span of each try of each RPC. It fits the
// Trace option of client, amrmclient and nmclient alike.
func spans(tracer trace.Tracer) yarn.Tracer {
	return func(ctx context.Context, call yarn.Call) (context.Context, func(error)) {
		ctx, span := tracer.Start(ctx, call.Protocol+"/"+call.Method,
			trace.WithSpanKind(trace.SpanKindClient),
			trace.WithAttributes(attribute.String("yarn.address", call.Address), attribute.Int("yarn.try", call.Try)))
		return ctx, func(err error) {
			if remote, ok := errors.AsType[*yarn.RemoteError](err); ok {
				span.SetAttributes(attribute.String("error.type", remote.Class))
			}
			if err != nil {
				span.SetStatus(codes.Error, err.Error())
			}
			span.End()
		}
	}
}
