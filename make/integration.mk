# deploy/, and the tests that run it against real servers.
SCALE_COLLECTOR := bin/otelcol-gocrash-scale
VICTORIA_LOGS_VERSION := v1.52.2
VICTORIA_LOGS := .build/tools/victoria-logs
SENTRY_CLI_VERSION := 3.8.0
SENTRY_CLI := .build/tools/sentry-cli
LOGQL_GRAMMAR := integration/logql/node_modules/.package-lock.json
DASHBOARD_GENERATOR := deploy/grafana/generator
# With the collectors' build flags, the tests share their compiled packages.
INTEGRATION_TEST := CGO_ENABLED=0 go -C integration test -trimpath
MODULES += $(DASHBOARD_GENERATOR)

.PHONY: build-scale dashboard integration-deps test-alerts test-integration sizing

build-scale: $(SCALE_COLLECTOR) ## Build bin/otelcol-gocrash-scale, which adds syslog, Fluent Forward, Kafka, load balancing and transform

$(SCALE_COLLECTOR): $(STAMP) builder-config-scale.yaml | $(OCB)
	env dist.version=$(VERSION) $(OCB) --config builder-config-scale.yaml
	@mkdir -p $(@D) && mv -f .build/$(@F)/$(@F) $@ && touch $@

generate: dashboard

dashboard: ## Generate deploy/grafana/dashboard.json
	@mkdir -p .build
	go -C $(DASHBOARD_GENERATOR) run . > .build/dashboard.json
	@mv -f .build/dashboard.json deploy/grafana/dashboard.json

integration-deps: ## Install what test-integration needs, from Debian, conda-forge, Go and npm
	integration/install-packages.sh "$(CURDIR)/.build/kubernetes"
	$(MAKE) $(VICTORIA_LOGS) $(SENTRY_CLI) $(LOGQL_GRAMMAR)

$(VICTORIA_LOGS): make/integration.mk
	GOBIN="$(CURDIR)/$(@D)" CGO_ENABLED=0 go install -trimpath github.com/VictoriaMetrics/VictoriaLogs/app/victoria-logs@$(VICTORIA_LOGS_VERSION)
	@touch $@

# The package's own script would download the program; npm has it as a dependency too.
$(SENTRY_CLI): make/integration.mk
	npm install --prefix .build/sentry --no-save --ignore-scripts --no-audit --no-fund --loglevel error @sentry/cli@$(SENTRY_CLI_VERSION)
	@mkdir -p $(@D) && cp -f .build/sentry/node_modules/@sentry/cli-*/bin/sentry-cli $@

$(LOGQL_GRAMMAR): integration/logql/package-lock.json
	npm --prefix integration/logql ci --ignore-scripts --no-audit --no-fund --loglevel error
	@touch $@

test-alerts: ## Run the alert rules' unit tests
	promtool check config deploy/prometheus/prometheus.yaml
	amtool check-config deploy/prometheus/alertmanager.yaml
	promtool test rules deploy/prometheus/*_test.yaml

# The tests mostly wait for scrapes and flushes, so more of them run at once than there are cores.
test-integration: test-alerts build $(SCALE_COLLECTOR) $(VICTORIA_LOGS) $(SENTRY_CLI) $(LOGQL_GRAMMAR) ## Test deploy/ and installation against real servers
	$(INTEGRATION_TEST) -count=1 -parallel 16 -timeout 40m $(INTEGRATIONFLAGS) .

sizing: $(COLLECTOR) $(SCALE_COLLECTOR) ## Measure the CPU and memory of the configurations in deploy/
	$(INTEGRATION_TEST) -run '^$$' -bench Sizing -benchtime 1x -count 3 -timeout 30m .
