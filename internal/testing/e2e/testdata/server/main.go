// Server ends in the way that its argument names.
package main

import (
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"time"
)

func main() {
	logger := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelDebug}))
	logger.Info("starting", "service.version", "v1.2.3")
	switch os.Args[1] {
	case "busy-port":
		logger.Error("Listen error", "err", listenTwice())
		for range 4 {
			logger.Debug("Maintenance done")
		}
	case "fatal":
		log.Print(listenTwice())
		fmt.Println("serving") // as another goroutine may
	case "silent":
		logger.Info("serving " + os.Args[2])
	case "tool":
		fmt.Fprintln(os.Stderr, `time="`+time.Now().Format(time.RFC3339)+`" level=fatal msg="nothing to migrate"`)
	case "child":
		tool := exec.Command(os.Args[0], "tool")
		tool.Stderr = os.Stderr
		_ = tool.Run()
		_, _ = io.Copy(io.Discard, os.Stdin) // the second counts from the time that the log gives the tool's line
		time.Sleep(time.Second)
		logger.Info("migrated")
		logger.Error("Listen error", "err", listenTwice())
	case "rows":
		log.Print("connected to postgres service.version=15.4 at last")
		for i := range 100 {
			logger.Info("saved", "service.version", fmt.Sprint("7.", i))
		}
		for range 100 {
			logger.Info("serving")
		}
		panic("boom")
	}
	os.Exit(1)
}

func listenTwice() error {
	first, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		_, err = net.Listen("tcp", first.Addr().String())
	}
	return err
}
