package main

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	_ "github.com/jackc/pgx/v5/stdlib"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
)

// The servers that the programs call run in a second process, so that no dump shows them.

type addresses struct{ http, grpc, postgres string }

// kept holds what must stay open.
var kept sync.Map

func keep[T any](value T) T {
	kept.Store(&value, nil)
	return value
}

var peer = sync.OnceValue(func() (a addresses) {
	cmd := exec.Command(os.Args[0], "peer")
	keep(must(cmd.StdinPipe()))
	out := must(cmd.StdoutPipe())
	must(0, cmd.Start())
	must(fmt.Fscan(out, &a.http, &a.grpc, &a.postgres))
	return a
})

func listen() net.Listener { return keep(must(net.Listen("tcp", "127.0.0.1:0"))) }

// servePeer ends when its parent does.
func servePeer() {
	web, rpc, db := listen(), listen(), listen()
	go http.Serve(web, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/never" {
			fmt.Fprintln(w, "{}")
		}
		if r.URL.Path == "/half" {
			w.(http.Flusher).Flush()
		}
		if r.URL.Path != "/ok" {
			time.Sleep(time.Hour)
		}
	}))
	server := grpc.NewServer(grpc.UnknownServiceHandler(func(any, grpc.ServerStream) error { select {} }))
	grpc_health_v1.RegisterHealthServer(server, silentHealth{})
	go server.Serve(rpc)
	go func() {
		for {
			go speakPostgres(must(db.Accept()))
		}
	}()
	fmt.Println(web.Addr(), rpc.Addr(), db.Addr())
	io.Copy(io.Discard, os.Stdin)
}

type silentHealth struct {
	grpc_health_v1.UnimplementedHealthServer
}

func (silentHealth) Check(context.Context, *grpc_health_v1.HealthCheckRequest) (*grpc_health_v1.HealthCheckResponse, error) {
	select {}
}

func (silentHealth) Watch(*grpc_health_v1.HealthCheckRequest, grpc.ServerStreamingServer[grpc_health_v1.HealthCheckResponse]) error {
	select {}
}

// speakPostgres answers each query with one row, but never one that says "for update".
func speakPostgres(conn net.Conn) {
	backend := pgproto3.NewBackend(conn, conn)
	backend.ReceiveStartupMessage()
	backend.Send(&pgproto3.AuthenticationOk{})
	backend.Send(&pgproto3.ParameterStatus{Name: "standard_conforming_strings", Value: "on"})
	backend.Send(&pgproto3.ParameterStatus{Name: "client_encoding", Value: "UTF8"})
	for {
		backend.Send(&pgproto3.ReadyForQuery{TxStatus: 'I'})
		backend.Flush()
		message, _ := backend.Receive()
		query, ok := message.(*pgproto3.Query)
		if !ok {
			return
		}
		if strings.Contains(query.String, "for update") {
			time.Sleep(time.Hour)
		}
		backend.Send(&pgproto3.RowDescription{Fields: []pgproto3.FieldDescription{{Name: []byte("n"), DataTypeOID: 23}}})
		backend.Send(&pgproto3.DataRow{Values: [][]byte{[]byte("1")}})
		backend.Send(&pgproto3.CommandComplete{CommandTag: []byte("SELECT 1")})
	}
}

func url(path string) string { return "http://" + peer().http + path }

func databaseURL() string {
	return "postgres://shop@" + peer().postgres + "/shop?sslmode=disable&default_query_exec_mode=simple_protocol"
}

func openDB(connections int) *sql.DB {
	db := must(sql.Open("pgx", databaseURL()))
	db.SetMaxOpenConns(connections)
	return db
}

func dialGRPC() *grpc.ClientConn {
	return must(grpc.NewClient(peer().grpc, grpc.WithTransportCredentials(insecure.NewCredentials())))
}

// requests has n clients call a handler, one after the other, and wait for its answer.
func requests(n int, handler http.HandlerFunc) {
	l := listen()
	go http.Serve(l, handler)
	for range n {
		io.WriteString(keep(must(net.Dial("tcp", l.Addr().String()))), "GET / HTTP/1.1\r\nHost: shop\r\n\r\n")
		time.Sleep(5 * time.Millisecond)
	}
}

// child returns a process that prints nothing, and ends when this one does.
func child() *exec.Cmd {
	cmd := exec.Command("cat")
	keep(must(cmd.StdinPipe()))
	return cmd
}

// fullPipe returns a pipe that nobody reads.
func fullPipe() *os.File {
	r, w, _ := os.Pipe()
	keep(r)
	return w
}
