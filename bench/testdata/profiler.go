// The benchmark adds this file to the collector's main package, to profile a part of its life.

package main

import (
	"bytes"
	"log"
	"net"
	"net/http"
	"os"
	"runtime"
	"runtime/pprof"
)

func init() {
	var profile bytes.Buffer
	mux := http.NewServeMux()
	mux.HandleFunc("/start", func(w http.ResponseWriter, _ *http.Request) {
		runtime.SetCPUProfileRate(250) // as many samples as most kernels' tick allows
		if err := pprof.StartCPUProfile(&profile); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	})
	mux.HandleFunc("/stop", func(w http.ResponseWriter, _ *http.Request) {
		pprof.StopCPUProfile()
		_, _ = profile.WriteTo(w)
	})
	listener, err := net.Listen("tcp", os.Getenv("PROFILER"))
	if err != nil {
		log.Fatal(err)
	}
	go http.Serve(listener, mux)
}
