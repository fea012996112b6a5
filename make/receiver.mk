COMPONENTS += receiver/gocrashreceiver

.PHONY: bench-live
bench-live: $(COLLECTOR) ## Measure what the receiver costs its targets and the collector
	$(INTEGRATION_TEST) -run '^$$' -bench Live -benchtime 1x -timeout 30m .
