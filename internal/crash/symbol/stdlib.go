package symbol

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/otel-gocrash/gocrash/parser"
)

// StdPackages lists the standard library's public packages by name, because the lack of a dot
// proves nothing: "intranet/theme" and "database/migrations" are somebody's modules.
var StdPackages = SetOf(strings.Fields(`
	archive/tar archive/zip arena bufio builtin bytes cmp compress/bzip2 compress/flate
	compress/gzip compress/lzw compress/zlib container/heap container/list container/ring context
	crypto crypto/aes crypto/boring crypto/cipher crypto/des crypto/dsa crypto/ecdh crypto/ecdsa
	crypto/ed25519 crypto/elliptic crypto/fips140 crypto/hkdf crypto/hmac crypto/hpke crypto/md5
	crypto/mldsa crypto/mlkem crypto/mlkem/mlkemtest crypto/pbkdf2 crypto/rand crypto/rc4 crypto/rsa
	crypto/sha1 crypto/sha256 crypto/sha3 crypto/sha512 crypto/subtle crypto/tls crypto/tls/fipsonly
	crypto/x509 crypto/x509/pkix database/sql database/sql/driver debug/buildinfo debug/dwarf
	debug/elf debug/gosym debug/macho debug/pe debug/plan9obj embed encoding encoding/ascii85
	encoding/asn1 encoding/base32 encoding/base64 encoding/binary encoding/csv encoding/gob
	encoding/hex encoding/json encoding/json/jsontext encoding/json/v2 encoding/pem encoding/xml
	errors expvar flag fmt go/ast go/build go/build/constraint go/constant go/doc go/doc/comment
	go/format go/importer go/parser go/printer go/scanner go/token go/types go/version hash
	hash/adler32 hash/crc32 hash/crc64 hash/fnv hash/maphash html html/template image image/color
	image/color/palette image/draw image/gif image/jpeg image/png index/suffixarray io io/fs
	io/ioutil iter log log/slog log/syslog maps math math/big math/bits math/cmplx math/rand
	math/rand/v2 mime mime/multipart mime/quotedprintable net net/http net/http/cgi
	net/http/cookiejar net/http/fcgi net/http/httptest net/http/httptrace net/http/httputil
	net/http/pprof net/mail net/netip net/rpc net/rpc/jsonrpc net/smtp net/textproto net/url os
	os/exec os/signal os/user path path/filepath plugin reflect regexp regexp/syntax runtime
	runtime/asan runtime/cgo runtime/coverage runtime/debug runtime/metrics runtime/msan
	runtime/pprof runtime/race runtime/secret runtime/trace simd simd/archsimd slices sort strconv
	strings structs sync sync/atomic syscall syscall/js testing testing/cryptotest testing/fstest
	testing/iotest testing/quick testing/slogtest testing/synctest text/scanner text/tabwriter
	text/template text/template/parse time time/tzdata unicode unicode/utf16 unicode/utf8 unique
	unsafe uuid weak
`))

// stdRoots holds the first elements of the standard library's import paths.
var stdRoots = func() map[string]bool {
	roots := map[string]bool{"internal": true, "vendor": true}
	for pkg := range StdPackages {
		root, _, _ := strings.Cut(pkg, "/")
		roots[root] = true
	}
	return roots
}()

// toolchainMarks are parts of a path that only a Go installation has.
var toolchainMarks = []string{
	"/usr/local/go/src/", "/usr/lib/go/", "/usr/lib/go-", "/usr/lib/go1", "/usr/lib/golang/", "/toolchain@", "/libexec/src/", "GOROOT/src/",
}

// SetOf makes a set of names.
func SetOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// IsStandard reports whether f is code of the standard library or the runtime.
func IsStandard(f parser.Frame) bool {
	pkg, name := Split(f.Function)
	switch {
	case pkg == "" && (f.File == "" || f.File == generatedFile): // the runtime's assembly, or a nameless wrapper
		return true
	case strings.HasPrefix(f.Function, "type:."), strings.HasPrefix(f.Function, "type.."): // a type's == or hash
		return true
	case isStandardPackage(pkg, f.File):
		return true
	case !strings.Contains(f.File, "/"):
		return pkg == "" && !strings.HasPrefix(name, "(") && isRuntimeBaseName(f.File)
	}

	// The file decides where the name is absent or damaged, or is that of a caller
	// into which the compiler inlined a closure.
	dir := standardDir(f.File)
	if dir == "" || strings.HasSuffix(pkg, "/"+dir) { // the user's own package of that name
		return false
	}
	// The runtime holds functions of other standard packages.
	return mayBeShort(pkg) || SameButFirst(pkg, dir) || dir == "runtime" && pkg != "main" || IsClosure(name)
}

// IsPrimitive reports whether f is the runtime, or a part of the standard library that says as little about where a failure is.
func IsPrimitive(f parser.Frame) bool {
	pkg, _ := Split(f.Function)
	dir := cmp.Or(standardDir(f.File), pkg)
	return IsStandard(f) && (dir == "" || Within(dir, "runtime") || Within(dir, "sync") || Within(dir, "internal") || strings.HasPrefix(dir, "type"))
}

var waitPackages = SetOf([]string{"runtime", "sync", "sync/atomic", "internal/sync"})

// IsWaitInternal reports whether f is the runtime's, package sync's or the compiler's, and so lies above the call that waits.
func IsWaitInternal(f parser.Frame) bool {
	pkg, _ := Split(f.Function)
	return waitPackages[pkg] || IsWrapper(f) || InOnceFunc(f)
}

// InOnceFunc reports whether f is a closure of sync.OnceFunc or its like, which inlining names after the caller.
func InOnceFunc(f parser.Frame) bool { return strings.HasSuffix(f.File, "sync/oncefunc.go") }

func isStandardPackage(pkg, file string) bool {
	if StdPackages[pkg] {
		return true
	}
	root, _, _ := strings.Cut(pkg, "/")
	if !stdRoots[root] {
		return false
	}
	if isPrivate(pkg) {
		// Some programs have a module named internal/x, in a directory of that name.
		above, found := strings.CutSuffix(path.Dir(file), "/"+pkg)
		return !found || path.Base(above) == "src"
	}
	// Perhaps a package that is newer than the table.
	return slices.ContainsFunc(toolchainMarks, func(mark string) bool { return strings.Contains(file, mark) })
}

// isPrivate reports whether pkg is one that the standard library could keep to itself.
func isPrivate(pkg string) bool {
	if strings.HasPrefix(pkg, "internal/") || strings.HasPrefix(pkg, "vendor/golang") {
		return true
	}
	parent, _, found := strings.Cut(pkg+"/", "/internal/")
	return found && (StdPackages[parent] || stdRoots[parent])
}

// standardDir returns the standard package that file belongs to, or "".
func standardDir(file string) string {
	dir := file[:max(strings.LastIndexByte(file, '/'), 0)]
	if trimmed, ok := strings.CutPrefix(dir, "src/"); ok { // GOROOT was trimmed
		dir = trimmed
	} else if i := strings.LastIndex(dir, "/src/"); i >= 0 {
		goroot := dir[:i]
		dir = strings.TrimPrefix(dir[i+len("/src/"):], "pkg/") // src/pkg until Go 1.4
		// A toolchain can be installed anywhere, but few programs have a runtime/proc.go.
		if !namesGo(goroot) && (dir != "runtime" || !isRuntimeFile(file)) {
			return ""
		}
	}
	if StdPackages[dir] || isPrivate(dir) {
		return dir
	}
	return ""
}

// namesGo reports whether a directory in path is named for Go: go, Go, go1.22, golang, sdk-go.
func namesGo(path string) bool {
	for element := range strings.FieldsFuncSeq(path, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if strings.EqualFold(element, "go") || element == "golang" || element == "GOROOT" {
			return true
		}
	}
	return false
}

func isRuntimeFile(file string) bool {
	base := path.Base(file)
	return base == "panic.go" || base == "proc.go" || strings.HasPrefix(base, "signal_") ||
		base == "map.go" || strings.HasPrefix(base, "map_") || strings.HasSuffix(base, ".s")
}

// isRuntimeBaseName knows the files in which the runtime raises a panic, for a stack that has no
// directories. The rest of the standard library cannot be told from a program there.
func isRuntimeBaseName(file string) bool {
	return isRuntimeFile(file) || strings.HasPrefix(file, "runtime_fast") || slices.Contains([]string{"chan.go", "iface.go", "slice.go"}, file)
}

// SameButFirst reports whether got is want, perhaps with its first letter lost or overwritten.
func SameButFirst(got, want string) bool {
	return want != "" && strings.HasSuffix(got, want[1:]) && len(got) <= len(want)
}
