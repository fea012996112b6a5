# testdata/api has what the last release exports, so the check needs no history.
APIDIFF := .build/tools/apidiff
PUBLIC_PACKAGES = $(shell go list -f '{{if ne .Name "main"}}{{.ImportPath}}{{end}}' ./... | grep -v /internal/)
# With -trimpath no path of this machine gets into the files.
RUN_APIDIFF := CGO_ENABLED=0 GOFLAGS=-trimpath $(APIDIFF)

.PHONY: check-api pin-api
check-api: $(APIDIFF) ## Fail if a program that was written against the last release would no longer compile
	@for pinned in testdata/api/*.export; do \
		broken=$$($(RUN_APIDIFF) -incompatible $$pinned "$$(head -n 1 $$pinned)") || exit; \
		[ -z "$$broken" ] || { head -n 1 $$pinned; echo "$$broken"; exit 1; }; \
	done

pin-api: check-api ## At a release: make the exported API of this tree the one that check-api guards
	for pkg in $(PUBLIC_PACKAGES); do $(RUN_APIDIFF) -w testdata/api/$${pkg##*/}.export $$pkg || exit; done

$(APIDIFF): internal/tools/go.mod internal/tools/go.sum
	GOOS= GOARCH= go -C internal/tools build -o ../../$@ golang.org/x/exp/cmd/apidiff
	@touch $@
