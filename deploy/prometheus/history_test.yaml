# New and returning bugs. Time starts at 0, so a last_seen of 107900 is a dump just before 30h.
rule_files: [rules.yaml]
evaluation_interval: 30m
tests:
  - name: only the new bug is new, once for the fleet, and for an hour
    interval: 30m
    input_series:
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-index", gocrash_bug_title="index out of range in cart.Pick", gocrash_release="v1"}'
        values: 0x48
      - series: 'gocrash_bug_last_seen_seconds{instance="new-node", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-index", gocrash_bug_title="index out of range in cart.Pick", gocrash_release="v2"}'
        values: _x60 107900x9
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-nil", gocrash_bug_title="nil dereference in orders.(*Order).Total", gocrash_release="v2"}'
        values: _x60 107900x9
      - series: 'gocrash_bug_last_seen_seconds{instance="b", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-nil", gocrash_bug_title="nil dereference in orders.(*Order).Total", gocrash_release="v3"}'
        values: _x60 107950x9
    alert_rule_test:
      - {eval_time: 29h30m, alertname: GoNewBugInRelease, exp_alerts: []}
      - eval_time: 30h
        alertname: GoNewBugInRelease
        exp_alerts:
          - exp_labels: {severity: ticket, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_bug_id: b1-nil, gocrash_bug_title: 'nil dereference in orders.(*Order).Total', gocrash_release: v2}
            exp_annotations:
              summary: 'shop/cart has a new bug in release v2: nil dereference in orders.(*Order).Total'
              runbook: &GoNewBugInRelease No collector has seen this bug in this workload before. Open the link for its stack, and look for the function among the release's changes.
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop&var-bug=b1-nil
      - {eval_time: 31h, alertname: GoNewBugInRelease, exp_alerts: []}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertname="GoBugIsBack", alertstate="firing"}[32h])', eval_time: 32h, exp_samples: []}

  - name: the first bug of a fleet that had no crash for a day is new
    interval: 30m
    input_series:
      - {series: 'otelcol_processor_gocrash_open_streams{instance="a"}', values: 0x70}
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}
        values: _x60 1x9
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-nil", gocrash_bug_title="nil dereference in orders.(*Order).Total", gocrash_release="v2"}'
        values: _x60 107900x9
    alert_rule_test:
      - eval_time: 30h
        alertname: GoNewBugInRelease
        exp_alerts:
          - exp_labels: {severity: ticket, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_bug_id: b1-nil, gocrash_bug_title: 'nil dereference in orders.(*Order).Total', gocrash_release: v2}
            exp_annotations:
              summary: 'shop/cart has a new bug in release v2: nil dereference in orders.(*Order).Total'
              runbook: *GoNewBugInRelease
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop&var-bug=b1-nil

  - name: nothing is new on the day that gocrash is installed
    interval: 30m
    input_series:
      - {series: 'otelcol_processor_gocrash_open_streams{instance="a"}', values: 0x60}
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-index", gocrash_bug_title="index out of range in cart.Pick", gocrash_release="v2"}'
        values: 0x48
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-nil", gocrash_bug_title="nil dereference in orders.(*Order).Total", gocrash_release="v2"}'
        values: _x48 86390x12
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertname=~"GoNewBugInRelease|GoBugIsBack", alertstate="firing"}[30h])', eval_time: 30h, exp_samples: []}

  - name: nothing is new on the day that per_bug is turned on
    interval: 30m
    input_series:
      - {series: 'otelcol_processor_gocrash_open_streams{instance="a"}', values: 0x70}
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}
        values: 1x70
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-nil", gocrash_bug_title="nil dereference in orders.(*Order).Total", gocrash_release="v2"}'
        values: _x60 107900x9
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertname=~"GoNewBugInRelease|GoBugIsBack", alertstate="firing"}[32h])', eval_time: 32h, exp_samples: []}

  - name: an exit, a dump on request and the overflow are no new bugs
    interval: 30m
    input_series:
      - {series: 'otelcol_processor_gocrash_open_streams{instance="a"}', values: 0x70}
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="exit", gocrash_cause="other", gocrash_bug_id="b1-db", gocrash_bug_title="exit: no db", gocrash_release="v2"}'
        values: _x60 107900x9
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="signal", gocrash_cause="sigquit", gocrash_bug_id="b1-quit", gocrash_bug_title="SIGQUIT", gocrash_release="v2"}'
        values: _x60 107900x9
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="stack_dump", gocrash_cause="other", gocrash_bug_id="b1-dump", gocrash_bug_title="stack dump", gocrash_release="v2"}'
        values: _x60 107900x9
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="overflow", gocrash_bug_title="other bugs"}'
        values: _x60 107900x9
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertname=~"GoNewBugInRelease|GoBugIsBack", alertstate="firing"}[32h])', eval_time: 32h, exp_samples: []}

  - name: a bug is back after a week that was quiet on every node
    interval: 1h
    input_series:
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-nil", gocrash_bug_title="nil dereference in orders.(*Order).Total", gocrash_release="v1"}'
        values: 0x24
      - series: 'gocrash_bug_last_seen_seconds{instance="b", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-nil", gocrash_bug_title="nil dereference in orders.(*Order).Total", gocrash_release="v2"}'
        values: _x192 691200x3
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-index", gocrash_bug_title="index out of range in cart.Pick", gocrash_release="v1"}'
        values: 0x24 _x23 172800x24
      - series: 'gocrash_bug_last_seen_seconds{instance="b", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-index", gocrash_bug_title="index out of range in cart.Pick", gocrash_release="v2"}'
        values: _x192 691200x3
    alert_rule_test:
      - eval_time: 192h
        alertname: GoBugIsBack
        exp_alerts:
          - exp_labels: {severity: ticket, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_bug_id: b1-nil, gocrash_bug_title: 'nil dereference in orders.(*Order).Total', gocrash_release: v2}
            exp_annotations:
              summary: 'shop/cart has a bug back in release v2: nil dereference in orders.(*Order).Total'
              description: 'It had not been seen for 8d 0h 0m 0s.'
              runbook: &GoBugIsBack If the bug was fixed, look for a rollback or a lost fix. If not, its input has come again.
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop&var-bug=b1-nil
      - {eval_time: 193h, alertname: GoBugIsBack, exp_alerts: []}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertname="GoNewBugInRelease", alertstate="firing"}[193h])', eval_time: 193h, exp_samples: []}
