.PHONY: gobench
gobench: ## Score the findings about hangs on the GoBench programs in Go's own tree; GOBENCHFLAGS='-run Etcd -v' picks
	go run ./internal/testing/gobench $(GOBENCHFLAGS)

WAITS ?= .
.PHONY: record-waits
record-waits: ## Record again what the programs in testdata/waits print after a minute; WAITS=REGEXP picks
	CGO_ENABLED=0 go -C testdata/waits build -trimpath -buildvcs=false -o $(CURDIR)/bin/waits .
	bin/waits list | grep -E '$(WAITS)' | xargs -P 100 -I NAME sh -c 'bin/waits NAME 2>&1 | gzip -9n > testdata/waits/recorded/NAME.txt.gz'
