// Quitter says that it starts, and then exits without a stack in the way that its argument names.
// With no argument it runs itself in each way, and prints what each run printed.
package main

import (
	"flag"
	"fmt"
	"log"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"slices"

	charm "github.com/charmbracelet/log"
	"github.com/pkg/errors"
	"github.com/rs/zerolog"
	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

const message = "cannot connect to db"

var errRefused = fmt.Errorf("connection refused")

var ways = map[string]func(){
	"exit/log": func() { log.Fatal(message, ": ", errRefused) },
	"exit/log-caller": func() {
		log.SetFlags(log.LstdFlags | log.Lmicroseconds | log.Lshortfile)
		log.Fatal(message, ": ", errRefused)
	},
	"exit/print":      func() { fmt.Fprintln(os.Stderr, message+":", errRefused) },
	"exit/pkg-errors": func() { log.Fatalf("%+v", errors.Wrap(errors.New(errRefused.Error()), message)) },
	"exit/slog":       func() { slog.Error(message, "err", errRefused) },
	"exit/slog-text":  func() { slog.New(slog.NewTextHandler(os.Stderr, nil)).Error(message, "err", errRefused) },
	"exit/slog-json":  func() { slog.New(slog.NewJSONHandler(os.Stderr, nil)).Error(message, "error", errRefused) },
	"exit/cobra": func() {
		command := cobra.Command{Use: "shop", RunE: func(*cobra.Command, []string) error { return fmt.Errorf("%s: %w", message, errRefused) }}
		command.SetArgs([]string{})
		_ = command.Execute()
	},
	"exit/flag": func() {
		flags := flag.NewFlagSet("shop", flag.ExitOnError)
		flags.Int("port", 80, "where to listen")
		fmt.Fprintln(os.Stderr, message+":", errRefused)
		flags.Usage()
	},

	"log_fatal/logrus-text":         func() { withLogrus(&logrus.TextFormatter{}, false) },
	"log_fatal/logrus-text-caller":  func() { withLogrus(&logrus.TextFormatter{}, true) },
	"log_fatal/logrus-text-no-time": func() { withLogrus(&logrus.TextFormatter{DisableTimestamp: true}, false) },
	"log_fatal/logrus-color":        func() { withLogrus(&logrus.TextFormatter{ForceColors: true}, false) },
	"log_fatal/logrus-color-caller": func() { withLogrus(&logrus.TextFormatter{ForceColors: true, FullTimestamp: true}, true) },
	"log_fatal/logrus-json":         func() { withLogrus(&logrus.JSONFormatter{}, false) },
	"log_fatal/logrus-json-caller":  func() { withLogrus(&logrus.JSONFormatter{}, true) },

	"log_fatal/zerolog":                func() { withZerolog(zerolog.New(os.Stderr).With().Timestamp()) },
	"log_fatal/zerolog-caller":         func() { withZerolog(zerolog.New(os.Stderr).With().Caller()) },
	"log_fatal/zerolog-console":        func() { withZerolog(zerolog.New(zerolog.NewConsoleWriter()).With().Timestamp()) },
	"log_fatal/zerolog-console-caller": func() { withZerolog(zerolog.New(zerolog.NewConsoleWriter()).With().Timestamp().Caller()) },

	"log_fatal/zap-json":           func() { withZap(zap.NewProductionConfig()) },
	"log_fatal/zap-json-no-caller": func() { withZap(zap.NewProductionConfig(), zap.WithCaller(false)) },
	"log_fatal/zap-console":        func() { withZap(zap.NewDevelopmentConfig()) },
	"log_fatal/zap-color": func() {
		config := zap.NewDevelopmentConfig()
		config.EncoderConfig.EncodeLevel = zapcore.CapitalColorLevelEncoder
		withZap(config)
	},

	"log_fatal/charm":        func() { charm.Fatal(message, "err", errRefused) },
	"log_fatal/charm-caller": func() { charm.SetReportCaller(true); charm.Fatal(message, "err", errRefused) },

	"log_fatal/slog-text": func() { withSlog(slog.NewTextHandler(os.Stderr, slogOptions)) },
	"log_fatal/slog-json": func() { withSlog(slog.NewJSONHandler(os.Stderr, slogOptions)) },
}

func withLogrus(formatter logrus.Formatter, caller bool) {
	logrus.SetFormatter(formatter)
	logrus.SetReportCaller(caller)
	logrus.WithError(errRefused).WithField("tries", 3).Fatal(message)
}

func withZerolog(context zerolog.Context) {
	logger := context.Logger()
	logger.Fatal().Err(errRefused).Int("tries", 3).Msg(message)
}

func withZap(config zap.Config, options ...zap.Option) {
	config.DisableStacktrace = true
	zap.Must(config.Build(options...)).Fatal(message, zap.Error(errRefused), zap.Int("tries", 3))
}

const slogFatal = slog.LevelError + 4

var slogOptions = &slog.HandlerOptions{AddSource: true, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
	if a.Value.Any() == slogFatal {
		return slog.String(a.Key, "FATAL")
	}
	return a
}}

func withSlog(handler slog.Handler) {
	slog.New(handler).Log(nil, slogFatal, message, "err", errRefused)
}

func main() {
	if len(os.Args) > 1 {
		fmt.Println("starting")
		ways[os.Args[1]]()
		os.Exit(1)
	}
	for _, way := range slices.Sorted(maps.Keys(ways)) {
		output, _ := exec.Command(os.Args[0], way).CombinedOutput()
		fmt.Printf("=== %s\n%s", way, output)
	}
}
