// Opentelemetry feeds yarnkit's RPCs to OpenTelemetry. It lists the nodes of an
// embedded cluster, loses one reply on the way, and prints the spans.
//
//	go run -C examples/opentelemetry .
//
// To trace your own program, copy tracer.go.
package main

import (
	"context"
	"errors"
	"log"

	"go.opentelemetry.io/otel/exporters/stdout/stdouttrace"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarntest"
)

func main() {
	exporter, err := stdouttrace.New(stdouttrace.WithPrettyPrint())
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter))
	if err := errors.Join(listNodes(ctx, provider.Tracer("yarnkit")), provider.Shutdown(ctx)); err != nil {
		log.Fatal(err)
	}
}

func listNodes(ctx context.Context, tracer trace.Tracer) error {
	cluster, err := yarntest.New(yarntest.Options{InMemory: true})
	if err != nil {
		return err
	}
	defer cluster.Close()
	if err := cluster.Inject(yarntest.Fault{Method: "getClusterNodes", After: true, Drop: true}); err != nil {
		return err
	}

	rm, err := client.New(cluster.Config(), client.Options{Dial: cluster.Dial, Trace: spans(tracer)})
	if err != nil {
		return err
	}
	defer rm.Close()

	ctx, span := tracer.Start(ctx, "list nodes")
	defer span.End()
	_, err = rm.Nodes(ctx)
	return err
}
