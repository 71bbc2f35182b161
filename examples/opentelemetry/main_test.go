package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
)

func TestEachTryIsASpanUnderTheCallers(t *testing.T) {
	recorder := tracetest.NewSpanRecorder()
	require.NoError(t, listNodes(t.Context(), sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder)).Tracer("test")))

	ended := recorder.Ended()
	require.Len(t, ended, 3)
	for i, status := range []codes.Code{codes.Error, codes.Unset} {
		assert.Equal(t, "ApplicationClientProtocol/getClusterNodes", ended[i].Name())
		assert.Equal(t, status, ended[i].Status().Code)
		assert.Contains(t, ended[i].Attributes(), attribute.Int("yarn.try", i+1))
		assert.Equal(t, ended[2].SpanContext(), ended[i].Parent())
	}
}
