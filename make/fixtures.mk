# The old releases come from conda-forge, through micromamba. To use toolchains that you have,
# list their directories in OLD_GOROOTS. CASES is a regular expression that picks cases by name.
OLD_RELEASES := 1.12 1.17 1.21
OLD_GOROOTS ?= $(OLD_RELEASES:%=$(CURDIR)/.build/go%/go)
# The go command fetches the newest release as a module.
NEWEST_GO ?= go1.27.3
NEWEST_GOROOT = $(or $(shell GOTOOLCHAIN=$(NEWEST_GO) go env GOROOT),$(error cannot fetch $(NEWEST_GO)))

.PHONY: fixtures test-newest-go
fixtures: | $(OLD_GOROOTS) ## Make testdata/fixtures again with old Go releases, the installed one and the newest (Linux)
	for goroot in $(OLD_GOROOTS) '' "$(NEWEST_GOROOT)"; do \
		go run ./internal/testing/crashtest/mkfixtures -goroot "$$goroot" -run '$(value CASES)' && \
		go test ./internal/testing/crashtest -run '^TestToolchain(Tables|Messages)$$' -goroot "$$goroot" || exit; \
	done

test-newest-go: ## Crash programs under the newest Go release, and check our tables against its source
	go test ./internal/testing/crashtest -count=1 -run '^TestToolchain' -goroot "$(NEWEST_GOROOT)"

$(CURDIR)/.build/go%/go:
	micromamba create --yes --no-deps --prefix $(@D) --override-channels --channel conda-forge go=$*
