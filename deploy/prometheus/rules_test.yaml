# The alerts with no per_bug. bugs_test.yaml and history_test.yaml have them with it.
rule_files: [rules.yaml]
evaluation_interval: 15s
tests:
  - name: a service's very first crash is a ticket, which ends by itself
    interval: 15s
    input_series:
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}
        values: _x20 0 0 1x100
    alert_rule_test:
      - {eval_time: 5m15s, alertname: GoCrash, exp_alerts: []}
      - eval_time: 5m30s
        alertname: GoCrash
        exp_alerts:
          - exp_labels: {severity: ticket, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_type: panic, gocrash_cause: nil_dereference}
            exp_annotations:
              summary: "shop/cart crashed: nil_dereference (panic)"
              description: &unnamed No bug is named. That needs per_bug in the connector.
              runbook: &GoCrash Open the link for the message, the stack and the last lines, and file the bug under its id. For sigquit, find out who sent the signal.
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop
      - {eval_time: 21m, alertname: GoCrash, exp_alerts: []}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{severity="page", alertstate="firing"}[30m])', eval_time: 30m, exp_samples: []}

  - name: a workload on a host has no namespace, and its name is escaped in the link
    interval: 15s
    input_series:
      - series: gocrash_dumps_total{instance="a", gocrash_workload="a&b.log", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}
        values: 0 0 1x8
    alert_rule_test:
      - eval_time: 1m
        alertname: GoCrash
        exp_alerts:
          - exp_labels: {severity: ticket, gocrash_workload: a&b.log, gocrash_type: panic, gocrash_cause: nil_dereference}
            exp_annotations:
              summary: "a&b.log crashed: nil_dereference (panic)"
              description: *unnamed
              runbook: *GoCrash
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=a%26b.log

  - name: a collector's restart fires nothing, whether a series ends, resets or moves
    interval: 15s
    input_series:
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="fatal_error", gocrash_cause="deadlock", gocrash_fatal="true"}
        values: 7x40 stale
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}
        values: 7x40 stale _x3 0x80
      - series: gocrash_dumps_total{instance="old-pod", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}
        values: 7x40 stale
      - series: gocrash_dumps_total{instance="new-pod", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}
        values: _x44 0x80
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="recovered_panic", gocrash_cause="nil_dereference", gocrash_fatal="false"}
        values: 900x40 stale _x3 0x80
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[30m])', eval_time: 30m, exp_samples: []}

  - name: failed scrapes fire nothing
    interval: 15s
    input_series:
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}
        values: 7x40 stale _x80 7x80
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[50m])', eval_time: 50m, exp_samples: []}

  - name: the first crash after a collector's restart fires, though the counter was higher
    interval: 15s
    input_series:
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}
        values: 7x80 stale _x3 0 0 1x8
    alert_rule_test:
      - eval_time: 22m
        alertname: GoCrash
        exp_alerts:
          - exp_labels: {severity: ticket, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_type: panic, gocrash_cause: nil_dereference}
            exp_annotations:
              summary: "shop/cart crashed: nil_dereference (panic)"
              description: *unnamed
              runbook: *GoCrash
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop

  - name: a loop at Kubernetes' slowest back-off pages, and keeps paging
    interval: 15s
    input_series:
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}
        values: 0x1 1x20 2x20 3x20 4x20 5x20 6x20 7x20 8x20 8x90
    alert_rule_test:
      - {eval_time: 10m, alertname: GoCrashLoop, exp_alerts: []}
      - eval_time: 13m
        alertname: GoCrashLoop
        exp_alerts:
          - exp_labels: {severity: page, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_cause: nil_dereference}
            exp_annotations:
              summary: "shop/cart keeps crashing: nil_dereference"
              description: *unnamed
              runbook: &GoCrashLoop If the bug came with this release, roll back. If not, open the link and read the message for the input or the dependency that sets it off.
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop
      - {eval_time: 55m, alertname: GoCrashLoop, exp_alerts: []}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname="GoCrashLoop", alertstate="pending"}[25m])
        eval_time: 40m
        exp_samples: []
      - expr: count(ALERTS{alertname="GoCrashLoop", alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: "{}", value: 1}]

  - name: a loop across collectors and causes pages
    interval: 15s
    input_series:
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}
        values: 0 0 1x20
      - series: gocrash_dumps_total{instance="b", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}
        values: 0x4 1x20
      - series: gocrash_dumps_total{instance="c", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="fatal_error", gocrash_cause="deadlock", gocrash_fatal="true"}
        values: 0x8 1x20
    alert_rule_test:
      - eval_time: 4m
        alertname: GoCrashLoop
        exp_alerts:
          - exp_labels: {severity: page, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_cause: nil_dereference}
            exp_annotations:
              summary: "shop/cart keeps crashing: nil_dereference"
              description: *unnamed
              runbook: *GoCrashLoop
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop
          - exp_labels: {severity: page, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_cause: deadlock}
            exp_annotations:
              summary: "shop/cart keeps crashing: deadlock"
              description: *unnamed
              runbook: *GoCrashLoop
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop

  - name: two crashes in each of two namespaces are no loop
    interval: 15s
    input_series:
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}
        values: 0 0 2x80
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="staging", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}
        values: 0 0 2x80
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{severity="page", alertstate="firing"}[20m])', eval_time: 20m, exp_samples: []}

  - name: SIGQUIT is a ticket only with a finding, and pages only as a loop of its own
    interval: 15s
    input_series:
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="signal", gocrash_cause="sigquit", gocrash_fatal="true"}
        values: 0 0+1x80
      - series: gocrash_findings_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_finding="stuck"}
        values: _x20 0 1x60
    alert_rule_test:
      - {eval_time: 4m, alertname: GoCrash, exp_alerts: []}
      - eval_time: 10m
        alertname: GoCrash
        exp_alerts:
          - exp_labels: {severity: ticket, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_type: signal, gocrash_cause: sigquit}
            exp_annotations:
              summary: "shop/cart crashed: sigquit (signal)"
              description: *unnamed
              runbook: *GoCrash
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertname!~"GoCrash|GoSigquitLoop", alertstate="firing"}[20m])', eval_time: 20m, exp_samples: []}

  - name: a burst of recovered panics is a ticket and no crash, and a trickle is nothing
    interval: 15s
    input_series:
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="recovered_panic", gocrash_cause="nil_dereference", gocrash_fatal="false"}
        values: 0 0+30x40
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="web", gocrash_type="recovered_panic", gocrash_cause="nil_dereference", gocrash_fatal="false"}
        values: 0 0 1x9 2x9 3x20
    alert_rule_test:
      - eval_time: 5m
        alertname: GoRecoveredPanicBurst
        exp_alerts:
          - exp_labels: {severity: ticket, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_cause: nil_dereference}
            exp_annotations:
              summary: "shop/cart is recovering from a burst of panics: nil_dereference"
              runbook: &GoRecoveredPanicBurst The process lives, but each panic is a failed request or job. Open the link for the message and the stack.
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertname!="GoRecoveredPanicBurst", alertstate="firing"}[10m])', eval_time: 10m, exp_samples: []}

  - name: a pile-up names the largest state, and many goroutines alone are none
    interval: 15s
    input_series:
      - series: gocrash_findings_total{k8s_namespace_name="shop", gocrash_workload="cart", gocrash_finding="pileup"}
        values: 0 0 1x80
      - series: gocrash_goroutines{k8s_namespace_name="shop", gocrash_workload="cart", gocrash_goroutine_state="chan send"}
        values: 815x82
      - series: gocrash_goroutines{k8s_namespace_name="shop", gocrash_workload="cart", gocrash_goroutine_state="select"}
        values: 12x82
      - series: gocrash_goroutines{k8s_namespace_name="shop", gocrash_workload="web", gocrash_goroutine_state="IO wait"}
        values: 9000x82
    alert_rule_test:
      - eval_time: 1m
        alertname: GoGoroutinePileup
        exp_alerts:
          - exp_labels: {severity: ticket, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_goroutine_state: chan send}
            exp_annotations:
              summary: "shop/cart has a pile-up: 815 goroutines in chan send"
              runbook: &GoGoroutinePileup The diagnosis on the dashboard names the function and its creator. Decide whether that count follows the load, or is a leak.
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop
      - {eval_time: 17m, alertname: GoGoroutinePileup, exp_alerts: []}

  - name: each way of failing to deliver fires with its cause
    interval: 1m
    input_series:
      - series: otelcol_processor_gocrash_failed_emissions_total{job="gocrash", instance="a"}
        values: 0+3x10
      - series: otelcol_processor_gocrash_open_streams{job="gocrash", instance="b"}
        values: 0x10
      - series: otelcol_exporter_send_failed_log_records_total{job="gocrash", instance="b"}
        values: _x8 40x2
      - series: otelcol_processor_gocrash_open_streams{job="gocrash", instance="c"}
        values: 0x10
      - series: otelcol_exporter_queue_size{job="gocrash", instance="c", data_type="logs"}
        values: 800x10
      - series: otelcol_exporter_queue_capacity{job="gocrash", instance="c", data_type="logs"}
        values: 1000x10
      - series: otelcol_processor_gocrash_open_streams{job="gocrash", instance="d"}
        values: 0 0 stale
      - series: up{job="gocrash", instance="d"}
        values: 1 1 0x8
    alert_rule_test:
      - eval_time: 10m
        alertname: GocrashNotDelivering
        exp_alerts:
          - exp_labels: {severity: ticket, job: gocrash, instance: a, cause: refused}
            exp_annotations:
              summary: "gocrash on a is not delivering its records: refused"
              runbook: &GocrashNotDelivering Crashes may be missing from the log store, and then from the alerts. The collector's log names the exporter and its error.
              dashboard_url: https://grafana.example.com/d/gocrash
          - exp_labels: {severity: ticket, job: gocrash, instance: b, cause: dropped}
            exp_annotations:
              summary: "gocrash on b is not delivering its records: dropped"
              runbook: *GocrashNotDelivering
              dashboard_url: https://grafana.example.com/d/gocrash
          - exp_labels: {severity: ticket, job: gocrash, instance: c, cause: backlog}
            exp_annotations:
              summary: "gocrash on c is not delivering its records: backlog"
              runbook: *GocrashNotDelivering
              dashboard_url: https://grafana.example.com/d/gocrash
          - exp_labels: {severity: ticket, job: gocrash, instance: d, cause: down}
            exp_annotations:
              summary: "gocrash on d is not delivering its records: down"
              runbook: *GocrashNotDelivering
              dashboard_url: https://grafana.example.com/d/gocrash

  - name: an old failure, a short queue and a target without gocrash are quiet
    interval: 1m
    input_series:
      - series: otelcol_processor_gocrash_open_streams{job="gocrash", instance="a"}
        values: 0x30
      - series: otelcol_processor_gocrash_failed_emissions_total{job="gocrash", instance="a"}
        values: 3x30
      - series: otelcol_exporter_send_failed_log_records_total{job="gocrash", instance="a"}
        values: 40x30
      - series: otelcol_exporter_queue_size{job="gocrash", instance="a", data_type="logs"}
        values: 10x30
      - series: otelcol_exporter_queue_capacity{job="gocrash", instance="a", data_type="logs"}
        values: 1000x30
      - series: up{job="gocrash", instance="other"}
        values: 0x30
      - series: otelcol_exporter_send_failed_log_records_total{job="gocrash", instance="other"}
        values: 0+5x30
    alert_rule_test:
      - {eval_time: 20m, alertname: GocrashNotDelivering, exp_alerts: []}

  - name: disorder, storage errors and bugs are tickets
    interval: 1m
    input_series:
      - series: otelcol_processor_gocrash_out_of_order{job="gocrash", instance="a"}
        values: _ _ 1x20
      - series: otelcol_processor_gocrash_storage_errors{job="gocrash", instance="a"}
        values: 0 0 1x20
      - series: otelcol_processor_gocrash_internal_errors{job="gocrash", instance="a"}
        values: 0 0 1x20
    alert_rule_test:
      - eval_time: 3m
        alertname: GocrashDegraded
        exp_alerts:
          - exp_labels: {severity: ticket, job: gocrash, instance: a, cause: out_of_order}
            exp_annotations:
              summary: "gocrash on a may damage or lose dumps: out_of_order"
              runbook: &GocrashDegraded The collector's log has a warning that names the setting, the storage error or the bug.
              dashboard_url: https://grafana.example.com/d/gocrash
          - exp_labels: {severity: ticket, job: gocrash, instance: a, cause: storage_errors}
            exp_annotations:
              summary: "gocrash on a may damage or lose dumps: storage_errors"
              runbook: *GocrashDegraded
              dashboard_url: https://grafana.example.com/d/gocrash
          - exp_labels: {severity: ticket, job: gocrash, instance: a, cause: internal_errors}
            exp_annotations:
              summary: "gocrash on a may damage or lose dumps: internal_errors"
              runbook: *GocrashDegraded
              dashboard_url: https://grafana.example.com/d/gocrash
      - {eval_time: 20m, alertname: GocrashDegraded, exp_alerts: []}
