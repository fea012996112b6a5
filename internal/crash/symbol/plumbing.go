package symbol

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/frames"
	"github.com/otel-gocrash/gocrash/parser"
)

// plumbingPackages raise, recover or log a failure for their callers. A row covers the packages
// below it too, and so every major version.
var plumbingPackages = []string{
	"github.com/apex/log",
	"github.com/charmbracelet/log",
	"github.com/cihub/seelog",
	"github.com/coreos/pkg/capnslog",
	"github.com/getsentry/sentry-go",
	"github.com/go-errors/errors",
	"github.com/go-kit/kit/log",
	"github.com/go-kit/log",
	"github.com/go-logr",
	"github.com/golang/glog",
	"github.com/grpc-ecosystem/go-grpc-middleware/recovery",
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/recovery",
	"github.com/hashicorp/go-hclog",
	"github.com/inconshreveable/log15",
	"github.com/op/go-logging",
	"github.com/pingcap/log",
	"github.com/rs/zerolog",
	"github.com/sirupsen/logrus",
	"github.com/Sirupsen/logrus",
	"github.com/sourcegraph/conc/panics",
	"go.uber.org/zap",
	"golang.org/x/exp/slog",
	"google.golang.org/grpc/grpclog",
	"google.golang.org/grpc/internal/grpclog",
	"k8s.io/apimachinery/pkg/util/runtime",
	"k8s.io/klog",
	"k8s.io/kubernetes/pkg/util/runtime",
}

// relayPackages fail for their callers too, but are passed over only on top of a stack. Further out
// they are part of the fingerprints that users keep, so a new library's row belongs here.
var relayPackages = []string{
	"github.com/cockroachdb/errors",
	"github.com/labstack/gommon/log",
	"github.com/pkg/errors",
	"github.com/sasha-s/go-deadlock",
	"github.com/sourcegraph/conc",
	"go.temporal.io/sdk",
	"golang.org/x/sync/errgroup",
	"golang.org/x/sync/singleflight",
}

// plumbingFiles are plumbing in packages that also do other work.
var plumbingFiles = map[string][]string{
	"recover.go":   {"github.com/labstack/echo"},
	"recoverer.go": {"github.com/go-chi/chi"},
	"recovery.go":  {"github.com/gin-gonic/gin", "github.com/gorilla/handlers"},
}

// loggerExits are the methods with which any logger ends a goroutine or the process.
var loggerExits = SetOf([]string{
	"Fatal", "Fatalf", "Fatalln", "Fatalw", "FatalDepth", "FatalDepthf", "FatalContext",
	"Panic", "Panicf", "Panicln", "Panicw", "DPanic", "DPanicf", "DPanicw",
})

func isPlumbing(f parser.Frame) bool {
	pkg, name := Split(f.Function)
	base := path.Base(f.File)
	return base == "_testmain.go" || inAny(pkg, f.File, plumbingFiles[base]) || inAny(pkg, f.File, plumbingPackages) || IsLoggerExit(pkg, name)
}

// IsRelay reports whether f is of a library that only hands a failure on.
func IsRelay(f parser.Frame) bool {
	pkg, name := Split(f.Function)
	// Where a function is inlined, its closure is named after the caller, and only the file tells.
	byFile := IsClosure(name) && (inAny("", f.File, plumbingPackages) || inAny("", f.File, relayPackages))
	return byFile || inAny(pkg, f.File, relayPackages)
}

// IsLoggerExit knows the Fatal and Panic of a logger that no table lists, such as a program's own.
func IsLoggerExit(pkg, name string) bool {
	dot := strings.LastIndexByte(name, '.')
	if !loggerExits[name[dot+1:]] {
		return false
	}
	return namesLogger(path.Base(pkg)) || namesLogger(strings.Trim(name[:dot+1], "(*)."))
}

// namesLogger knows log, logutil, xlog, AppLog and DefaultLogger, and not catalog or logistics.
func namesLogger(name string) bool {
	return slices.ContainsFunc(nameWord.FindAllString(capitalized.ReplaceAllString(name, " $0"), -1), func(word string) bool {
		word = strings.ToLower(word)
		return loggerWord.MatchString(word) && !englishWord.MatchString(word)
	})
}

var (
	// These cut "HTTPAuditLog" or "http_audit-log" into three words.
	capitalized = regexp.MustCompile(`\p{Lu}\p{Ll}`)
	nameWord    = regexp.MustCompile(`\p{Lu}*\p{Ll}+|\pL+`)
	// A package's name runs its words together, so spelling must tell them apart. English goes on from
	// "log" with a vowel, as in logic, logout and ecology, and has a few words that end in it.
	loggerWord  = regexp.MustCompile(`(^.{0,3}log($|[^aiouy]|util|adapt|api|impl|interface)|logg)`)
	englishWord = regexp.MustCompile(`^(b|ana|dia|epi|pro|cata)log`)
)

// inAny reports whether a frame of pkg and file lies in one of the packages or below it.
// Without an import path the file tells.
func inAny(pkg, file string, packages []string) bool {
	if mayBeShort(pkg) {
		return slices.ContainsFunc(packages, func(want string) bool { return fileInPackage(file, want) })
	}
	// The first letter may be overwritten or lost.
	return slices.ContainsFunc(packages, func(want string) bool { return Within(pkg[1:], want[1:]) || Within(pkg, want[1:]) })
}

// mayBeShort reports whether a function's name may lack its package, as Lambda and zerolog print it.
// Then pkg is empty, or is the "Value" of "Value.call".
func mayBeShort(pkg string) bool { return pkg != "main" && !strings.Contains(pkg, "/") }

// Within reports whether the import path pkg is prefix or lies below it.
func Within(pkg, prefix string) bool {
	n := len(prefix)
	return (len(pkg) == n || len(pkg) > n && pkg[n] == '/') && pkg[:n] == prefix
}

// pathEnd bounds the work on a path, which each row of a table searches.
func pathEnd(file string) string {
	const maxPath = 512
	return file[max(len(file)-maxPath, 0):]
}

// fileInPackage finds an import path in a file's path, where a module's version may interrupt it.
func fileInPackage(file, pkg string) bool {
	file = pathEnd(file)
	if host, _, _ := strings.Cut(pkg, "/"); !strings.Contains(file, host) {
		return false
	}
	file = unvendored(file)
	if before, version, ok := strings.Cut(file, "@"); ok {
		_, after, _ := strings.Cut(version, "/")
		file = before + "/" + after
	}
	before, after, ok := strings.Cut(file, pkg)
	return ok && (before == "" || strings.HasSuffix(before, "/")) && strings.HasPrefix(after, "/")
}

// IsApplication reports whether f could be to blame: Go code that is neither the standard library
// nor plumbing.
func IsApplication(f parser.Frame) bool {
	return !f.C && (f.Function != "" || f.File != "") && !IsStandard(f) && !isPlumbing(f)
}

// IsPanic reports whether f is the runtime's panic function.
func IsPanic(f parser.Frame) bool {
	if frames.IsPanic(f.Function, "") || f.Function == "gopanic" && f.File == "panic.go" {
		return true
	}
	// Where the name is lost or damaged, the file tells.
	unclear := f.Function == "" || f.Function == "gopanic" || SameButFirst(f.Function, "panic")
	return unclear && frames.IsPanic("", f.File) && standardDir(f.File) == "runtime"
}

// SignalSenders are the functions with which a goroutine signals its own process.
var SignalSenders = SetOf([]string{
	"syscall.Kill", "syscall.Tgkill", "golang.org/x/sys/unix.Kill", "golang.org/x/sys/unix.Tgkill",
})
