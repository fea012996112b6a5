// Command libraries fails through a logger or a recovery library, in the way that its argument
// names. Only `make fixtures` builds it.
package main

import (
	"errors"
	"flag"
	"net/http/httptest"
	"os"

	"github.com/gin-gonic/gin"
	"github.com/golang/glog"
	"github.com/sirupsen/logrus"
	"go.uber.org/zap"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"
)

var scenarios = map[string]func(){
	"zap-json-panic":    func() { applySnapshot(zap.Must(zap.NewProduction())) },
	"zap-json-fatal":    func() { openArchive(zap.Must(zap.NewProduction())) },
	"zap-json-error":    func() { retryUpload(zap.Must(zap.NewProduction())) },
	"zap-console-panic": func() { applySnapshot(zap.Must(zap.NewDevelopment())) },
	"zap-console-fatal": func() { openArchive(zap.Must(zap.NewDevelopment())) },
	"zap-console-error": func() { retryUpload(zap.Must(zap.NewDevelopment())) },
	"logrus-panic":      migrate,
	"klog-fatal":        acquireLease,
	"klog-fatal-stack":  acquireLeaseLoggingToFile,
	"glog-fatal":        loadConfig,
	"gin":               serveOnce,
	"handle-crash":      func() { utilruntime.ReallyCrash = false; reconcile() },
	"handle-crash-dies": reconcile,
}

func main() { scenarios[os.Args[1]]() }

func applySnapshot(log *zap.Logger) { log.Panic("snapshot is ahead of the log", zap.Int("index", 17)) }

func openArchive(log *zap.Logger) {
	log.Fatal("cannot open the archive", zap.Error(errors.New("read-only file system")))
}

func retryUpload(log *zap.Logger) { log.Error("upload failed", zap.Error(errors.New("timeout"))) }

func migrate() { logrus.Panic("schema is too new") }

func acquireLease() { klog.Fatalf("lease %q is held", "leader") }

// klog prints a stack only when stderr is not its main output.
func acquireLeaseLoggingToFile() {
	flags := flag.NewFlagSet("klog", flag.PanicOnError)
	klog.InitFlags(flags)
	flags.Parse([]string{"-logtostderr=false", "-log_file=" + os.DevNull})
	acquireLease()
}

func loadConfig() {
	flag.CommandLine.Parse([]string{"-logtostderr"})
	glog.Fatal("the configuration is empty")
}

func serveOnce() {
	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	router.Use(gin.Recovery())
	router.GET("/loans", renewLoan)
	router.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest("GET", "/loans", nil))
}

var loans map[string]int

func renewLoan(*gin.Context) { loans["a"]++ }

func reconcile() {
	defer utilruntime.HandleCrash()
	syncPod(nil)
}

func syncPod(replicas *int) { *replicas++ }
