.PHONY: gobench
gobench: ## Score the findings about locks on the GoBench programs in Go's own tree; GOBENCHFLAGS='-run Etcd -v' picks
	go run ./internal/testing/gobench $(GOBENCHFLAGS)
