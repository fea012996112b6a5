# What a silence on gocrash_bug_id needs of the rules, and what pages nobody.
rule_files: [rules.yaml]
evaluation_interval: 15s
tests:
  - name: a page has the place and the link, and no alert of a bug lacks its id at any time
    interval: 15s
    input_series:
      - series: 'gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}'
        values: _x20 0 0 1x3 2x3 3x120
      - series: 'gocrash_bugs_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-nil", gocrash_bug_title="nil dereference in orders.Total", gocrash_bug_place="order.go:42", gocrash_source_url="https://github.com/acme/shop/blob/v2.0.0/orders/order.go#L42"}'
        values: _x20 0 0 1x3 2x3 3x120
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-nil", gocrash_bug_title="nil dereference in orders.Total", gocrash_bug_place="order.go:42", gocrash_source_url="https://github.com/acme/shop/blob/v2.0.0/orders/order.go#L42"}'
        values: _x20 295x3 355x3 415x122
    alert_rule_test:
      - eval_time: 10m
        alertname: GoCrashLoop
        exp_alerts:
          - exp_labels: {severity: page, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_cause: nil_dereference, gocrash_bug_id: b1-nil, gocrash_bug_title: nil dereference in orders.Total, gocrash_bug_place: 'order.go:42', gocrash_source_url: 'https://github.com/acme/shop/blob/v2.0.0/orders/order.go#L42'}
            exp_annotations:
              summary: 'shop/cart keeps crashing: nil dereference in orders.Total at order.go:42'
              description: 'gocrash first saw "nil dereference in orders.Total" 5m 5s ago.'
              runbook: If the bug came with this release, roll back. If not, open the link and read the message for the input or the dependency that sets it off.
              source_url: 'https://github.com/acme/shop/blob/v2.0.0/orders/order.go#L42'
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop&var-bug=b1-nil
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{gocrash_bug_id=""}[35m])', eval_time: 35m, exp_samples: []}

  - name: a bug keeps its id while its collector is away
    interval: 15s
    input_series:
      - series: 'gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}'
        values: 0 0 3x8 stale
      - series: 'gocrash_bugs_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-nil", gocrash_bug_title="nil dereference in orders.Total", gocrash_bug_place="order.go:42", gocrash_source_url="https://github.com/acme/shop/blob/v2.0.0/orders/order.go#L42"}'
        values: 0 0 3x8 stale
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-nil", gocrash_bug_title="nil dereference in orders.Total", gocrash_bug_place="order.go:42", gocrash_source_url="https://github.com/acme/shop/blob/v2.0.0/orders/order.go#L42"}'
        values: 0x10 stale
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{gocrash_bug_id=""}[30m])', eval_time: 30m, exp_samples: []}

  - name: one exit or one SIGQUIT of each replica pages nobody, also where nodes reboot one after another
    interval: 1m
    input_series:
      - series: 'gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="exit", gocrash_cause="other", gocrash_fatal="true"}'
        values: 0 3x3 6x3 9x20
      - series: 'gocrash_replica_deaths{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="exit", gocrash_cause="other"}'
        values: 1x30
      - series: 'gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="signal", gocrash_cause="sigquit", gocrash_fatal="true"}'
        values: 0 3x30
      - series: 'gocrash_replica_deaths{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="signal", gocrash_cause="sigquit"}'
        values: 1x30
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertname!="GoExit"}[30m])', eval_time: 30m, exp_samples: []}

  - name: the third exit of one replica pages
    interval: 1m
    input_series:
      - series: 'gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="exit", gocrash_cause="other", gocrash_fatal="true"}'
        values: 0 3x3 4x3 5x20
      - series: 'gocrash_replica_deaths{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="exit", gocrash_cause="other"}'
        values: 1x4 2x3 3x20
    promql_expr_test:
      - {expr: 'count(ALERTS{alertname="GoExitLoop"})', eval_time: 8m, exp_samples: []}
      - {expr: 'count(ALERTS{alertname="GoExitLoop", alertstate="firing"})', eval_time: 11m, exp_samples: [{labels: "{}", value: 1}]}

  - name: each finding has its alert
    interval: 1m
    input_series:
      - series: 'gocrash_findings_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_finding="wait_cycle"}'
        values: 0 1x3
      - series: 'gocrash_findings_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_finding="blocked_worker"}'
        values: 0 1x3
      - series: 'gocrash_findings_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_finding="exhausted"}'
        values: 0 1x3
      - series: 'gocrash_findings_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_finding="no_answer"}'
        values: 0 1x3
      - series: 'gocrash_findings_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_finding="unclosed_body"}'
        values: 0 1x3
      - series: 'gocrash_findings_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_finding="growing"}'
        values: 0 1x3
      - series: 'gocrash_findings_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_finding="lock_contention"}'
        values: 0 1x3
      - series: 'gocrash_goroutines{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_goroutine_state="select"}'
        values: 900x4
    promql_expr_test:
      - expr: count by (alertname, gocrash_finding) (ALERTS)
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="GoDeadlock", gocrash_finding="wait_cycle"}', value: 1}
          - {labels: '{alertname="GoLockHolderBlocked", gocrash_finding="blocked_worker"}', value: 1}
          - {labels: '{alertname="GoLockHolderBlocked", gocrash_finding="exhausted"}', value: 1}
          - {labels: '{alertname="GoLockHolderBlocked", gocrash_finding="no_answer"}', value: 1}
          - {labels: '{alertname="GoGoroutinePileup"}', value: 1}
          - {labels: '{alertname="GoGoroutineLeak", gocrash_finding="growing"}', value: 1}
