// Package telemetry sets up logs and traces. Spans leave the process only if the
// standard OTEL_* variables ask for it.
package telemetry

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

const (
	serviceName = "kernsweep"
	// flushTime bounds the wait, at exit, for a collector that does not answer.
	flushTime = 3 * time.Second
	// queuedSpans is how many spans may wait for export before new ones are dropped.
	queuedSpans = 1 << 15
)

// SetUpLogs sends slog's records to stderr, at the level of KERNSWEEP_LOG and in
// the format of KERNSWEEP_LOG_FORMAT.
func SetUpLogs() error {
	var level slog.Level
	if err := level.UnmarshalText([]byte(cmp.Or(os.Getenv("KERNSWEEP_LOG"), "info"))); err != nil {
		return fmt.Errorf("KERNSWEEP_LOG is %q; use debug, info, warn or error", os.Getenv("KERNSWEEP_LOG"))
	}
	options := &slog.HandlerOptions{Level: level}
	switch format := os.Getenv("KERNSWEEP_LOG_FORMAT"); format {
	case "", "text":
		slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, options)))
	case "json":
		slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, options)))
	default:
		return fmt.Errorf("KERNSWEEP_LOG_FORMAT is %q; use text or json", format)
	}
	return nil
}

// SetUpTraces starts exporting spans, if the environment asks for it. flush sends
// what is left, and must be called before the process ends.
func SetUpTraces(ctx context.Context, build string) (flush func(), err error) {
	if !exportWanted() {
		return func() {}, nil
	}
	exporter, err := newExporter(ctx)
	if err != nil {
		return nil, err
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { slog.Warn("tracing", "error", err) }))
	identity, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", serviceName), attribute.String("service.version", build)),
		resource.WithHost(), resource.WithProcessPID(), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		otel.Handle(err) // the rest of the resource is still good
	}
	var batching []sdk.BatchSpanProcessorOption
	if os.Getenv("OTEL_BSP_MAX_QUEUE_SIZE") == "" {
		batching = append(batching, sdk.WithMaxQueueSize(queuedSpans))
	}
	provider := sdk.NewTracerProvider(sdk.WithResource(identity), sdk.WithBatcher(exporter, batching...))
	otel.SetTracerProvider(provider)
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTime)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			otel.Handle(err)
		}
	}, nil
}

// otlpSetting reads an exporter's variable, which has a form for traces alone.
func otlpSetting(name string) string {
	return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
}

func exportWanted() bool {
	exporter := os.Getenv("OTEL_TRACES_EXPORTER")
	return !strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") && (exporter == "otlp" || exporter == "" && otlpSetting("ENDPOINT") != "")
}

func newExporter(ctx context.Context) (sdk.SpanExporter, error) {
	switch protocol := otlpSetting("PROTOCOL"); protocol {
	case "", "http/protobuf":
		return otlptracehttp.New(ctx)
	case "grpc":
		return otlptracegrpc.New(ctx)
	default:
		return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL is %q; use http/protobuf or grpc", protocol)
	}
}

// Start starts a span.
func Start(ctx context.Context, name string, options ...trace.SpanStartOption) (context.Context, trace.Span) {
	return otel.Tracer(serviceName).Start(ctx, name, options...)
}

// End ends a span with the outcome of its work, which it returns.
func End(span trace.Span, err error) error {
	if err != nil {
		span.SetStatus(codes.Error, err.Error())
	}
	span.End()
	return err
}

const traceparent = "traceparent"

// Parent returns ctx's span as a W3C traceparent. If this process traces nothing it
// starts a trace all the same, since the workers may.
func Parent(ctx context.Context) string {
	if !trace.SpanContextFromContext(ctx).IsValid() {
		config := trace.SpanContextConfig{TraceFlags: trace.FlagsSampled}
		_, _ = rand.Read(config.TraceID[:]) // it never fails
		_, _ = rand.Read(config.SpanID[:])
		ctx = trace.ContextWithSpanContext(ctx, trace.NewSpanContext(config))
	}
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier[traceparent]
}

// Under returns a context whose spans are children of a traceparent.
func Under(ctx context.Context, parent string) context.Context {
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{traceparent: parent})
}

// TraceID returns the ID of ctx's trace, or "" if it has none.
func TraceID(ctx context.Context) string {
	if span := trace.SpanContextFromContext(ctx); span.IsValid() {
		return span.TraceID().String()
	}
	return ""
}
