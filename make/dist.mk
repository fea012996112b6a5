# Releases. A platform's first build takes a few minutes.
VERSION := $(shell sed -n 's/^  version: //p' builder-config.yaml)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
DIST ?= dist
# The authorities that the collector in the image trusts.
CERTIFICATES ?= /etc/ssl/certs/ca-certificates.crt

.PHONY: dist version copy-version

dist: $(OCB) ## Write archives, Linux packages and images to dist/; PLATFORMS='linux/amd64 darwin/arm64' picks
	VERSION=$(VERSION) CERTIFICATES="$(CERTIFICATES)" make/dist.sh $(OCB) "$(DIST)" $(PLATFORMS)

version: ## Print the release's version
	@echo $(VERSION)

generate: copy-version

copy-version:
	perl -pi -e 's/(gocrash v|gocrash:|gocrash_| tag: | newTag: )\d+\.\d+\.\d+/$${1}$(VERSION)/g' \
		deploy/helm/values.yaml deploy/kubernetes/kustomization.yaml docs/installation.md docs/deployment.md

# go.mod requires the oldest release of the collector that works, so that any later one can take the components.
NEWEST_COLLECTOR ?= v0.167.0

.PHONY: test-newest-collector
test-newest-collector: ## Run the components' tests with the newest release of the collector
	@mkdir -p .build && cp go.mod .build/newest.mod && cp go.sum .build/newest.sum
	make/require-collector.sh $(NEWEST_COLLECTOR) .build/newest.mod
	go test -modfile=.build/newest.mod $(patsubst %,./%/...,$(wildcard processor connector converter exporter receiver))
