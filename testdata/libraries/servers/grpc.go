package main

import (
	"context"
	"log/slog"
	"net"
	"os"
	"runtime/debug"

	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/logging"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/recovery"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	health "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"example.com/libraries/shop"
)

func init() {
	json := slog.New(slog.NewJSONHandler(os.Stdout, nil))
	text := slog.New(slog.NewTextHandler(os.Stdout, nil))
	// By default the panic becomes the call's error, which the logging interceptor prints.
	styles["grpc"] = withGRPC(json)
	styles["grpc-handler"] = withGRPC(text, recovery.WithRecoveryHandler(func(v any) error {
		text.Error("recovered from panic", "panic", v, "stack", debug.Stack())
		return status.Errorf(codes.Internal, "%v", v)
	}))
}

type service struct {
	health.UnimplementedHealthServer
	work shop.Work
}

func (s service) Check(context.Context, *health.HealthCheckRequest) (*health.HealthCheckResponse, error) {
	return nil, s.work()
}

func withGRPC(log *slog.Logger, options ...recovery.Option) func(shop.Work) {
	return func(work shop.Work) {
		logger := logging.LoggerFunc(func(ctx context.Context, level logging.Level, message string, fields ...any) {
			log.Log(ctx, slog.Level(level), message, fields...)
		})
		server := grpc.NewServer(grpc.ChainUnaryInterceptor(
			logging.UnaryServerInterceptor(logger), recovery.UnaryServerInterceptor(options...)))
		health.RegisterHealthServer(server, service{work: work})
		listener := shop.Must(net.Listen("tcp", "127.0.0.1:0"))
		go server.Serve(listener)

		log.Info(shop.Before)
		conn := shop.Must(grpc.NewClient("passthrough:///"+listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials())))
		health.NewHealthClient(conn).Check(context.Background(), &health.HealthCheckRequest{})
		log.Info(shop.After)
	}
}
