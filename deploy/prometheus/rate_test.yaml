# Apart from rules_test.yaml, because a day of history needs a coarser clock.
rule_files: [rules.yaml]
evaluation_interval: 5m
tests:
  - name: a rise fires, and a steady rate or a handful does not
    interval: 10m
    input_series:
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}
        values: 0+1x150 155+5x6
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="steady", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}
        values: 0+5x157
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="handful", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}
        values: 0x150 1 2 3 3x4
    alert_rule_test:
      - {eval_time: 25h, alertname: GoCrashRateRising, exp_alerts: []}
      - eval_time: 26h
        alertname: GoCrashRateRising
        exp_alerts:
          - exp_labels: {severity: ticket, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_cause: nil_dereference}
            exp_annotations:
              summary: "shop/cart crashes over three times as often as in the day before: nil_dereference"
              description: &unnamed No bug is named. That needs per_bug in the connector.
              runbook: &GoCrashRateRising Compare "Bugs" for the last hour and for the last day. A new bug points to a change, an old one to traffic.
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop

  - name: a rise from no history at all fires
    interval: 5m
    input_series:
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}
        values: 0+1x12
    alert_rule_test:
      - eval_time: 1h
        alertname: GoCrashRateRising
        exp_alerts:
          - exp_labels: {severity: ticket, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_cause: nil_dereference}
            exp_annotations:
              summary: "shop/cart crashes over three times as often as in the day before: nil_dereference"
              description: *unnamed
              runbook: *GoCrashRateRising
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop
