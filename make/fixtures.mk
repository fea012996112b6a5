# The old releases come from conda-forge, through micromamba. To use toolchains that you have,
# list their directories in OLD_GOROOTS. CASES is a regular expression that picks cases by name.
OLD_RELEASES := 1.12 1.17 1.21
OLD_GOROOTS ?= $(OLD_RELEASES:%=$(CURDIR)/.build/go%/go)

.PHONY: fixtures
fixtures: | $(OLD_GOROOTS) ## Make testdata/fixtures again with old Go releases and the installed one (Linux)
	for goroot in $(OLD_GOROOTS) ''; do \
		go run ./internal/crashtest/mkfixtures -goroot "$$goroot" -run '$(value CASES)' || exit; \
	done

$(CURDIR)/.build/go%/go:
	micromamba create --yes --no-deps --prefix $(@D) --override-channels --channel conda-forge go=$*
