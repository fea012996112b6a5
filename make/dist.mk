# Release archives. A platform's first build takes a few minutes.
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
DIST ?= dist

.PHONY: dist

dist: $(OCB) ## Write archives and checksums to dist/; PLATFORMS='linux/amd64 darwin/arm64' picks
	make/dist.sh $(OCB) "$(DIST)" $(PLATFORMS)
