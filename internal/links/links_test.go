package links_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/links"
	"github.com/otel-gocrash/gocrash/parser"
)

// frames reads "FUNCTION FILE" pairs, parted by semicolons. Each is at line 7.
func frames(text string) (list []parser.Frame) {
	for pair := range strings.SplitSeq(text, "; ") {
		function, file, _ := strings.Cut(pair, " ")
		list = append(list, parser.Frame{Function: function, File: file, Line: 7})
	}
	return list
}

func TestDependencies(t *testing.T) {
	repositories := links.Repositories{
		"go.acme.io/kit":         "git@gitlab.acme.io:go/base/kit.git",
		"github.com/acme/lib/v3": "https://github.com/acme/lib//v3",
	}
	for file, want := range map[string]string{
		"/go/pkg/mod/github.com/!acme/lib@v1.2.0/a/b.go":              "https://github.com/Acme/lib/blob/v1.2.0/a/b.go#L7",
		"github.com/acme/lib@v4.0.0+incompatible/b.go":                "https://github.com/acme/lib/blob/v4.0.0/b.go#L7",
		"github.com/acme/lib@v0.0.0-20260314090000-3f2a9c1b7d4e/b.go": "https://github.com/acme/lib/blob/3f2a9c1b7d4e/b.go#L7",
		"github.com/acme/lib/v3@v3.1.0/b.go":                          "https://github.com/acme/lib/blob/v3.1.0/v3/b.go#L7",
		"bitbucket.org/acme/lib@v1.2.0/a b#.go":                       "https://bitbucket.org/acme/lib/src/v1.2.0/a%20b%23.go#lines-7",
		"gitlab.com/acme/lib@v1.2.0/b.go":                             "https://gitlab.com/acme/lib/-/blob/v1.2.0/b.go#L7",
		"golang.org/x/sync@v0.9.0/errgroup/errgroup.go":               "https://github.com/golang/sync/blob/v0.9.0/errgroup/errgroup.go#L7",
		"go.acme.io/kit/log@v1.2.0/b.go":                              "https://gitlab.acme.io/go/base/kit/-/blob/log/v1.2.0/log/b.go#L7",

		"github.com/acme/lib/v2@v2.1.0/b.go":                          "",
		"gitlab.com/acme/go/lib@v1.2.0/b.go":                          "",
		"go.acme.io/kitchen@v1.2.0/b.go":                              "",
		"github.com.example.org/acme/lib@v1.2.0/b.go":                 "",
		"github.com/acme/lib@v0.0.0/b.go":                             "",
		"github.com/acme/lib@v0.0.0-00010101000000-000000000000/b.go": "",
		"github.com/acme/lib@v1.2.0/../../../b.go":                    "",
		"github.com/../lib@v1.2.0/b.go":                               "",
		"/src/vendor/github.com/acme/lib/b.go":                        "",
		"/usr/local/go/src/net/http/server.go":                        "",
	} {
		stack := frames(" " + file)
		assert.Equal(t, want, links.New(repositories, links.Build{Release: "v9.0.0"}, stack).URL(stack[0]), file)
	}
}

func TestOwnCode(t *testing.T) {
	const shop = "https://github.com/acme/shop/blob/"
	named := links.Build{Repository: "https://ci:token@github.com/acme/shop.git", Revision: "3f2a9c1", Release: "v1.4.0"}
	tagged := links.Build{Release: "v1.4.0"}
	for _, tc := range []struct {
		build       links.Build
		setting     links.Repositories
		stack, want string
	}{
		{tagged, nil, "main.main github.com/acme/shop/cmd/shop/main.go", shop + "v1.4.0/cmd/shop/main.go#L7"},
		{named, nil, "main.main shop/main.go", shop + "3f2a9c1/main.go#L7"},
		{named, nil, "main.main example.com/shop/main.go", shop + "3f2a9c1/main.go#L7"},
		{named, nil, "main.main github.com/upstream/shop/main.go", shop + "3f2a9c1/main.go#L7"},
		{named, nil, "main.main /home/runner/work/shop/shop/cmd/shop/main.go", shop + "3f2a9c1/cmd/shop/main.go#L7"},
		{named, nil, "main.main C:/b/cmd/shop/main.go; shop/orders.F C:/b/orders/o.go", shop + "3f2a9c1/cmd/shop/main.go#L7"},
		{named, nil, "github.com/acme/shop/till/orders.F /src/orders/o.go", shop + "3f2a9c1/till/orders/o.go#L7"},
		{named, nil, "github.com/acme/shop/orders.F orders/o.go", shop + "3f2a9c1/orders/o.go#L7"},
		{named, nil, "shop.New.Wrap.func1 /src/mw/mw.go; shop.New /src/shop.go", shop + "3f2a9c1/mw/mw.go#L7"},
		{named, links.Repositories{"/app": "https://github.com/acme/shop"}, "main.main /app/main.go", shop + "3f2a9c1/main.go#L7"},
		{named, links.Repositories{"till": "https://github.com/acme/shop//go/till"}, "main.main till/main.go", shop + "3f2a9c1/go/till/main.go#L7"},

		{named, nil, "main.main /app/main.go", ""},
		{named, nil, "main.main /src/cmd/shop/main.go", ""},
		{named, nil, "main.main backend/shop/main.go", ""},
		{named, nil, "shop.New.Wrap.func1 /src/mw/mw.go", ""},
		{named, nil, "main.main github.com/acme/shop/v2/main.go", ""},
		{named, nil, "main.main github.com/acme/till/main.go", ""},
		{named, nil, "main._Cfunc_f shop/_cgo_gotypes.go", ""},
		{named, nil, "shop.F shop.go", ""},
		{tagged, nil, "main.main example.com/acme/shop/main.go", ""},
		{tagged, nil, "a.F github.com/acme/lib/a/a.go; main.main github.com/acme/shop/main.go", ""},
		{tagged, links.Repositories{"till": "https://github.com/acme/shop//till"}, "main.main till/main.go", ""},
		{links.Build{Repository: "javascript://a/shop", Revision: "3f2a9c1"}, nil, "main.main shop/main.go", ""},
		{links.Build{Revision: "../../x"}, nil, "main.main github.com/acme/shop/main.go", ""},
	} {
		stack := frames(tc.stack)
		assert.Equal(t, tc.want, links.New(tc.setting, tc.build, stack).URL(stack[0]), tc.stack)
	}
}

func TestOnlyACommitOrATagIsARef(t *testing.T) {
	stack := frames("main.main github.com/acme/shop/main.go")
	resource := map[string]string{"k8s.pod.name": "shop-7d9f8c6b5-x2x4k"}
	for release, ref := range map[string]string{
		"v1.4.0-rc.1": "v1.4.0-rc.1", "3f2a9c1": "3f2a9c1", "sha-3f2a9c1": "3f2a9c1", "v1.4.0-4-g3f2a9c1": "3f2a9c1",
		"v1.4.1-0.20260314090000-3f2a9c1b7d4e": "3f2a9c1b7d4e",

		"7d9f8c6b5": "", "1.4.0": "", "v2": "", "latest": "", "20260314": "", "v1.4.0-dirty": "", "v1.4.0-alpine": "",
		"v1.4.1-0.20260314090000-3f2a9c1b7d4e+dirty": "",
	} {
		link := links.New(nil, links.BuildOf(func(name string) string { return resource[name] }, release), stack).URL(stack[0])
		assert.Equal(t, ref, strings.TrimSuffix(strings.TrimPrefix(link, "https://github.com/acme/shop/blob/"), "/main.go#L7"), release)
	}
}

func TestOneLinkGivesItsNeighboursTheirs(t *testing.T) {
	stack := frames("till/orders.F /app/orders/o.go; main.main /app/main.go; lib.F /lib/lib.go")
	l := links.New(nil, links.Build{}, stack)
	l.Learn(stack[0], "https://git.example.com/acme/shop/blob/v1.4.0/till/orders/o.go#L7")
	assert.Equal(t, "https://git.example.com/acme/shop/blob/v1.4.0/till/main.go#L7", l.URL(stack[1]))
	assert.Empty(t, l.URL(stack[2]))
}

func TestAWrongRepositoryIsNamed(t *testing.T) {
	require.NoError(t, links.Repositories{"shop": "http://git.example.com:3000/acme/shop/"}.Validate())
	for _, address := range []string{"", "github.com/acme/shop", "https://ci:token@github.com", "ftp://example.com/shop"} {
		err := links.Repositories{"shop": address}.Validate()
		if assert.ErrorContains(t, err, `"shop"`, address) {
			assert.NotContains(t, err.Error(), "token")
		}
	}
}
