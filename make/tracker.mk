COMPONENTS += exporter/gocrashsentryexporter

.PHONY: bench-rules
bench-rules: ## Measure one evaluation of all alert rules in a real Prometheus, at 1,000 live bugs and 30 days
	$(INTEGRATION_TEST) -run '^$$' -bench Rules -benchtime 5x -timeout 30m .
