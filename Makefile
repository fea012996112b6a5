# `make help` lists the targets.
.DEFAULT_GOAL := build
.DELETE_ON_ERROR:

GOLANGCI_LINT ?= golangci-lint
# A shared cache keeps another checkout's paths. Once that is gone, generated files are no longer known as such.
export GOLANGCI_LINT_CACHE ?= $(CURDIR)/.build/lint-cache
FUZZTIME ?= 30s

COLLECTOR := bin/otelcol-gocrash
COMMAND := bin/gocrash
OCB := .build/tools/builder
MDATAGEN := .build/tools/mdatagen
SCHEMAGEN := .build/tools/schemagen

COMPONENTS := processor/gocrashprocessor connector/gocrashconnector
# Every module with code to check. The programs in testdata/ are wrong on purpose.
MODULES := . $(patsubst %/go.mod,%,$(filter-out testdata/%,$(wildcard */go.mod)))

CODE := $(wildcard cmd connector converter crashlog exporter internal parser processor receiver)

# The binaries depend on a stamp named after their sources' checksum: unlike file times, it
# notices a deleted file or a new toolchain, and ignores a checkout that changed nothing.
SOURCES := go.mod go.sum builder-config.yaml $(sort $(shell \
	find $(CODE) -type f ! -name '*.md' ! -name '*.yaml' \
	! -name '*_test.go' ! -path '*/testdata/*' ! -path 'internal/testing/*'))
STAMP := .build/sources-$(firstword $(shell { go version; cksum $(SOURCES); } | cksum))

# Prints a git tree of the files as they are now, committed or not.
TREE := GIT_INDEX_FILE=.build/index sh -c 'git add --all && git write-tree'

.PHONY: build test test-load demo generate check-generated lint fuzz bench clean help

build: $(COLLECTOR) $(COMMAND) ## Build bin/otelcol-gocrash and bin/gocrash

$(STAMP):
	@mkdir -p $(@D) && rm -f .build/sources-* && touch $@

$(OCB) $(MDATAGEN) $(SCHEMAGEN): internal/tools/go.mod internal/tools/go.sum
	GOOS= GOARCH= go -C internal/tools build -o ../../$@ go.opentelemetry.io/collector/cmd/$(@F)
	@touch $@

$(COLLECTOR): $(STAMP) | $(OCB)
	@echo "Building $@. The first build takes a few minutes."
	$(OCB) --config builder-config.yaml
	@mkdir -p $(@D) && mv -f .build/otelcol-gocrash/otelcol-gocrash $@ && touch $@

$(COMMAND): $(STAMP)
	CGO_ENABLED=0 go build -trimpath -o $@ ./cmd/gocrash
	@touch $@

test: build ## Run every test that needs only Go and a C compiler, with the race detector
	go test -race ./...

test-load: $(COLLECTOR) ## Run the slow tests of the built collector's memory under load
	go test -count=1 -timeout 30m -tags load -run '^TestLoad' -v ./internal/testing/e2e

demo: $(COLLECTOR) ## Crash a program and show what the collector makes of it; LOG=some.log reads that file instead
	@CGO_ENABLED=0 go run -trimpath ./internal/testing/demo $${LOG:+"$$LOG"}

generate: $(MDATAGEN) $(SCHEMAGEN) ## Generate the components' code, documentation and schemas from metadata.yaml and config.go
	for dir in $(COMPONENTS); do (cd $$dir && "$(CURDIR)/$(MDATAGEN)" metadata.yaml && "$(CURDIR)/$(SCHEMAGEN)" .) || exit; done

check-generated: $(MDATAGEN) ## Fail if `make generate` or `go mod tidy` would change a file
	@before=$$($(TREE)) && $(MAKE) --no-print-directory generate && git diff --stat --exit-code $$before $$($(TREE))
	for dir in $(MODULES) internal/tools; do go -C $$dir mod tidy -diff || exit; done

lint: ## Run go vet and golangci-lint on every module
	for dir in $(MODULES); do (cd $$dir && go vet ./... && $(GOLANGCI_LINT) run ./...) || exit; done

fuzz: ## Run each fuzz target for FUZZTIME
	@grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z0-9_]*' $(CODE) | \
	while IFS=': ' read -r file _ name; do \
		echo "$$name in $${file%/*}"; \
		go test -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 2s "./$${file%/*}" || exit; \
	done

bench: build ## Measure gocrash beside its peers; BENCHFLAGS='-rows parse -rounds 3' picks
	go -C bench run . $(BENCHFLAGS)

clean: ## Remove everything that was built
	rm -rf bin dist .build

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-18s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

include $(wildcard make/*.mk)
