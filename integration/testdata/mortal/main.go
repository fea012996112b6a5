// Mortal is a server that dies when it is told to. Usage: mortal FAULT [ORDER]
//
// With ORDER, it first waits for a file of that name, and takes it away.
package main

import (
	"bytes"
	"log"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"runtime/debug"
	"time"
)

var faults = map[string]func(){
	"panic":     func() { go sell(); hang() },
	"fatal":     func() { log.Fatal("cannot connect to db") },
	"busy-port": func() { listen(); listen() },
	"memory":    hoard,
	"deaf":      func() { os.Mkdir("/deaf", 0o700); hang() }, // a liveness probe looks for it
	"crowd":     crowd,
	"halting":   halting,
	"none":      func() {},
	"long":      func() { panic(string(bytes.Repeat([]byte("a long message "), 400))) },
	"colour":    func() { panic("\x1b[31min colour\x1b[0m") },
}

func main() {
	slog.New(slog.NewJSONHandler(os.Stdout, nil)).Info("starting", "service.version", "v1.2.3")
	awaitOrder()
	faults[os.Args[1]]()
}

func awaitOrder() {
	for len(os.Args) > 2 && os.Remove(os.Args[2]) != nil {
		time.Sleep(100 * time.Millisecond)
	}
}

func hang() { time.Sleep(time.Hour) }

func sell() {
	var stock map[string]int
	stock["apple"]--
}

func listen() net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:8080")
	if err != nil {
		log.Fatal(err)
	}
	return listener
}

func hoard() {
	var kept [][]byte
	for range 1024 {
		kept = append(kept, bytes.Repeat([]byte{1}, 1<<20))
	}
	log.Print("no limit stopped me at ", len(kept), " MiB")
	hang()
}

func crowd() {
	for range 2999 {
		go hang()
	}
	debug.SetTraceback("all")
	panic("crowded")
}

// halting prints a crowd's real dump, but keeps its last 1,000 lines until the next order.
func halting() {
	dump, _ := exec.Command(os.Args[0], "crowd").CombinedOutput()
	lines := bytes.SplitAfter(dump[bytes.Index(dump, []byte("panic:")):], []byte("\n"))
	os.Stderr.Write(bytes.Join(lines[:len(lines)-1000], nil))
	awaitOrder()
	os.Stderr.Write(bytes.Join(lines[len(lines)-1000:], nil))
	os.Exit(2)
}
