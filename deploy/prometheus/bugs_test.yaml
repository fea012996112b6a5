# The alerts with per_bug. Time starts at 0, so a last_seen of 300 is a dump at 5m.
rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
  - name: a first crash fires at its first scrape, while its counter shows 0
    interval: 15s
    input_series:
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}
        values: _x20 0 0 1x100
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-nil", gocrash_bug_title="nil dereference in orders.(*Order).Total", gocrash_release="v2"}'
        values: _x20 295x102
    alert_rule_test:
      - {eval_time: 4m45s, alertname: GoCrash, exp_alerts: []}
      - eval_time: 5m
        alertname: GoCrash
        exp_alerts:
          - exp_labels: {severity: ticket, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_type: panic, gocrash_cause: nil_dereference, gocrash_bug_id: b1-nil, gocrash_bug_title: 'nil dereference in orders.(*Order).Total', gocrash_release: v2, gocrash_first_release: v2}
            exp_annotations:
              summary: 'shop/cart crashed: nil dereference in orders.(*Order).Total (release v2)'
              description: 'gocrash first saw "nil dereference in orders.(*Order).Total" 5s ago, in release v2.'
              runbook: &GoCrash Open the link for the message, the stack and the last lines, and file the bug under its id. For sigquit, find out who sent the signal.
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop&var-bug=b1-nil
      - {eval_time: 21m, alertname: GoCrash, exp_alerts: []}

  - name: a first crash whose 0 was never scraped fires too, and needs no release
    interval: 1m
    input_series:
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}
        values: _x5 1x20
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-nil", gocrash_bug_title="nil dereference in orders.(*Order).Total"}'
        values: _x5 260x20
    alert_rule_test:
      - eval_time: 10m
        alertname: GoCrash
        exp_alerts:
          - exp_labels: {severity: ticket, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_type: panic, gocrash_cause: nil_dereference, gocrash_bug_id: b1-nil, gocrash_bug_title: 'nil dereference in orders.(*Order).Total'}
            exp_annotations:
              summary: 'shop/cart crashed: nil dereference in orders.(*Order).Total'
              description: 'gocrash first saw "nil dereference in orders.(*Order).Total" 5m 40s ago.'
              runbook: *GoCrash
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop&var-bug=b1-nil

  - name: an old bug of another cause does not fire with a first crash
    interval: 1m
    input_series:
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="index_out_of_range", gocrash_fatal="true"}
        values: 1x40
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="index_out_of_range", gocrash_bug_id="b1-index", gocrash_bug_title="index out of range in cart.Pick", gocrash_release="v2"}'
        values: 1x40
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}
        values: _x30 0 1x9
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-nil", gocrash_bug_title="nil dereference in orders.(*Order).Total", gocrash_release="v2"}'
        values: _x30 1790x10
    alert_rule_test:
      - eval_time: 30m
        alertname: GoCrash
        exp_alerts:
          - exp_labels: {severity: ticket, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_type: panic, gocrash_cause: nil_dereference, gocrash_bug_id: b1-nil, gocrash_bug_title: 'nil dereference in orders.(*Order).Total', gocrash_release: v2, gocrash_first_release: v2}
            exp_annotations:
              summary: 'shop/cart crashed: nil dereference in orders.(*Order).Total (release v2)'
              description: 'gocrash first saw "nil dereference in orders.(*Order).Total" 10s ago, in release v2.'
              runbook: *GoCrash
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop&var-bug=b1-nil

  - name: each cause of a loop names its own bug, and not a recovered one
    interval: 1m
    input_series:
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}
        values: 0 1 2x9
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-nil", gocrash_bug_title="nil dereference in orders.(*Order).Total", gocrash_release="v2"}'
        values: 0 60 120x9
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="index_out_of_range", gocrash_fatal="true"}
        values: 0 1x10
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="index_out_of_range", gocrash_bug_id="b1-index", gocrash_bug_title="index out of range in cart.Pick", gocrash_release="v1"}'
        values: 0 30x10
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="recovered_panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-caught", gocrash_bug_title="nil dereference in web.Serve", gocrash_release="v2"}'
        values: 0+60x10
    alert_rule_test:
      - eval_time: 5m
        alertname: GoCrashLoop
        exp_alerts:
          - exp_labels: {severity: page, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_cause: nil_dereference, gocrash_bug_id: b1-nil, gocrash_bug_title: 'nil dereference in orders.(*Order).Total', gocrash_release: v2, gocrash_first_release: v2}
            exp_annotations:
              summary: 'shop/cart keeps crashing: nil dereference in orders.(*Order).Total (release v2)'
              description: 'gocrash first saw "nil dereference in orders.(*Order).Total" 5m 0s ago, in release v2.'
              runbook: &GoCrashLoop If the bug came with this release, roll back. If not, open the link and read the message for the input or the dependency that sets it off.
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop&var-bug=b1-nil
          - exp_labels: {severity: page, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_cause: index_out_of_range, gocrash_bug_id: b1-index, gocrash_bug_title: 'index out of range in cart.Pick', gocrash_release: v1, gocrash_first_release: v1}
            exp_annotations:
              summary: 'shop/cart keeps crashing: index out of range in cart.Pick (release v1)'
              description: 'gocrash first saw "index out of range in cart.Pick" 5m 0s ago, in release v1.'
              runbook: *GoCrashLoop
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop&var-bug=b1-index

  - name: a page names the latest release, and the one in which the bug began
    interval: 1m
    input_series:
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_fatal="true"}
        values: 1x60 2 3 4x9
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-nil", gocrash_bug_title="nil dereference in orders.(*Order).Total", gocrash_release="v1"}'
        values: 0x71
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-nil", gocrash_bug_title="nil dereference in orders.(*Order).Total", gocrash_release="v2"}'
        values: _x61 3660 3720 3780x9
    alert_rule_test:
      - eval_time: 65m
        alertname: GoCrashLoop
        exp_alerts:
          - exp_labels: {severity: page, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_cause: nil_dereference, gocrash_bug_id: b1-nil, gocrash_bug_title: 'nil dereference in orders.(*Order).Total', gocrash_release: v2, gocrash_first_release: v1}
            exp_annotations:
              summary: 'shop/cart keeps crashing: nil dereference in orders.(*Order).Total (release v2)'
              description: 'gocrash first saw "nil dereference in orders.(*Order).Total" 1h 5m 0s ago, in release v1.'
              runbook: *GoCrashLoop
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop&var-bug=b1-nil

  - name: a title is only text
    interval: 1m
    input_series:
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="other", gocrash_fatal="true"}
        values: 0 1x3
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="other", gocrash_bug_id="b1-own", gocrash_bug_title="panic in main.f: {{ $labels }} %s \"x\"", gocrash_release="v2"}'
        values: 0x4
    alert_rule_test:
      - eval_time: 1m
        alertname: GoCrash
        exp_alerts:
          - exp_labels: {severity: ticket, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_type: panic, gocrash_cause: other, gocrash_bug_id: b1-own, gocrash_bug_title: 'panic in main.f: {{ $labels }} %s "x"', gocrash_release: v2, gocrash_first_release: v2}
            exp_annotations:
              summary: 'shop/cart crashed: panic in main.f: {{ $labels }} %s "x" (release v2)'
              description: 'gocrash first saw "panic in main.f: {{ $labels }} %s "x"" 1m 0s ago, in release v2.'
              runbook: *GoCrash
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop&var-bug=b1-own

  - name: a burst names the recovered bug
    interval: 1m
    input_series:
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="recovered_panic", gocrash_cause="nil_dereference", gocrash_fatal="false"}
        values: 0+30x5
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="recovered_panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-caught", gocrash_bug_title="nil dereference in web.Serve", gocrash_release="v2"}'
        values: 0+50x5
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-nil", gocrash_bug_title="nil dereference in orders.(*Order).Total", gocrash_release="v2"}'
        values: 0+60x5
    alert_rule_test:
      - eval_time: 5m
        alertname: GoRecoveredPanicBurst
        exp_alerts:
          - exp_labels: {severity: ticket, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_cause: nil_dereference, gocrash_bug_id: b1-caught, gocrash_bug_title: 'nil dereference in web.Serve', gocrash_release: v2, gocrash_first_release: v2}
            exp_annotations:
              summary: 'shop/cart is recovering from a burst of panics: nil dereference in web.Serve (release v2)'
              runbook: &GoRecoveredPanicBurst The process lives, but each panic is a failed request or job. Open the link for the message and the stack.
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop&var-bug=b1-caught

  - name: exits have alerts of their own, and fire no other
    interval: 1m
    input_series:
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="exit", gocrash_cause="other", gocrash_fatal="true"}
        values: 0+1x20
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="exit", gocrash_cause="other", gocrash_bug_id="b1-db", gocrash_bug_title="exit: cannot connect to db", gocrash_release="v2"}'
        values: 0+60x20
    alert_rule_test:
      - eval_time: 1m
        alertname: GoExit
        exp_alerts:
          - exp_labels: {severity: ticket, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_type: exit, gocrash_cause: other, gocrash_bug_id: b1-db, gocrash_bug_title: 'exit: cannot connect to db', gocrash_release: v2, gocrash_first_release: v2}
            exp_annotations:
              summary: 'shop/cart exited: cannot connect to db (release v2)'
              description: 'gocrash first saw "exit: cannot connect to db" 1m 0s ago, in release v2.'
              runbook: &GoExit The process ended with no stack, so this may be no crash and no Go program. Its last message may not be the reason. Open the link for the lines before it.
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop&var-bug=b1-db
      - {eval_time: 2m, alertname: GoExitLoop, exp_alerts: []}
      - eval_time: 5m
        alertname: GoExitLoop
        exp_alerts:
          - exp_labels: {severity: page, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_type: exit, gocrash_cause: other, gocrash_bug_id: b1-db, gocrash_bug_title: 'exit: cannot connect to db', gocrash_release: v2, gocrash_first_release: v2}
            exp_annotations:
              summary: 'shop/cart keeps exiting: cannot connect to db (release v2)'
              description: 'gocrash first saw "exit: cannot connect to db" 5m 0s ago, in release v2.'
              runbook: &GoExitLoop The process ended with no stack, so this may be no crash and no Go program. Its last message may not be the reason. Open the link for the lines before it.
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop&var-bug=b1-db
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertname!~"GoExit|GoExitLoop", alertstate="firing"}[20m])', eval_time: 20m, exp_samples: []}

  - name: an exit with no per_bug still says what it can
    interval: 1m
    input_series:
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="exit", gocrash_cause="oom_kill", gocrash_fatal="true"}
        values: 0 1x3
    alert_rule_test:
      - eval_time: 1m
        alertname: GoExit
        exp_alerts:
          - exp_labels: {severity: ticket, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_type: exit, gocrash_cause: oom_kill}
            exp_annotations:
              summary: 'shop/cart exited: killed for memory'
              description: 'No bug is named. That needs per_bug in the connector.'
              runbook: *GoExit
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop

  - name: a watchdog's SIGQUIT loop pages
    interval: 1m
    input_series:
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="signal", gocrash_cause="sigquit", gocrash_fatal="true"}
        values: 0 1x4 2x4 3x4
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="signal", gocrash_cause="sigquit", gocrash_bug_id="b1-cycle", gocrash_finding="lock_cycle", gocrash_bug_title="lock cycle in a.F and b.G", gocrash_release="v2"}'
        values: 0x5 300x4 600x4
    alert_rule_test:
      - {eval_time: 10m, alertname: GoSigquitLoop, exp_alerts: []}
      - eval_time: 13m
        alertname: GoSigquitLoop
        exp_alerts:
          - exp_labels: {severity: page, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_cause: sigquit, gocrash_bug_id: b1-cycle, gocrash_bug_title: 'lock cycle in a.F and b.G', gocrash_release: v2, gocrash_first_release: v2, gocrash_finding: lock_cycle}
            exp_annotations:
              summary: 'shop/cart keeps being ended by SIGQUIT, probably by a watchdog: lock cycle in a.F and b.G (release v2)'
              description: 'gocrash first saw "lock cycle in a.F and b.G" 13m 0s ago, in release v2.'
              runbook: &GoSigquitLoop The program probably hangs. Open the link and read the diagnosis. If the hang came with this release, roll back.
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop&var-bug=b1-cycle

  - name: one SIGQUIT or one exit on each of three nodes pages nobody
    interval: 15s
    input_series:
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="signal", gocrash_cause="sigquit", gocrash_fatal="true"}
        values: 0 0 1x80
      - series: gocrash_dumps_total{instance="b", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="signal", gocrash_cause="sigquit", gocrash_fatal="true"}
        values: 0 0 1x80
      - series: gocrash_dumps_total{instance="c", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="signal", gocrash_cause="sigquit", gocrash_fatal="true"}
        values: 0 0 1x80
      - series: gocrash_dumps_total{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="exit", gocrash_cause="other", gocrash_fatal="true"}
        values: 0 0 1x80
      - series: gocrash_dumps_total{instance="b", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="exit", gocrash_cause="other", gocrash_fatal="true"}
        values: 0 0 1x80
      - series: gocrash_dumps_total{instance="c", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="exit", gocrash_cause="other", gocrash_fatal="true"}
        values: 0 0 1x80
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{severity="page", alertstate="firing"}[20m])', eval_time: 20m, exp_samples: []}

  - name: each lock finding fires, and contention does not
    interval: 1m
    input_series:
      - series: gocrash_findings_total{k8s_namespace_name="shop", gocrash_workload="cart", gocrash_finding="lock_cycle"}
        values: 0 0 1x20
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="stack_dump", gocrash_cause="other", gocrash_bug_id="b1-cycle", gocrash_finding="lock_cycle", gocrash_bug_title="lock cycle in a.F and b.G", gocrash_release="v2"}'
        values: 0x22
      - series: 'gocrash_bug_last_seen_seconds{instance="a", k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="panic", gocrash_cause="nil_dereference", gocrash_bug_id="b1-nil", gocrash_bug_title="nil dereference in orders.(*Order).Total", gocrash_release="v2"}'
        values: 30x22
      - series: gocrash_findings_total{k8s_namespace_name="shop", gocrash_workload="web", gocrash_finding="all_blocked"}
        values: 0 0 1x20
      - series: gocrash_findings_total{k8s_namespace_name="shop", gocrash_workload="db", gocrash_finding="blocked_holder"}
        values: 0 0 1x20
      - series: gocrash_findings_total{k8s_namespace_name="shop", gocrash_workload="busy", gocrash_finding="lock_contention"}
        values: 0 0 1x20
    alert_rule_test:
      - eval_time: 3m
        alertname: GoDeadlock
        exp_alerts:
          - exp_labels: {severity: ticket, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_finding: lock_cycle, gocrash_bug_id: b1-cycle, gocrash_bug_title: 'lock cycle in a.F and b.G', gocrash_release: v2}
            exp_annotations:
              summary: 'shop/cart probably hangs: lock cycle in a.F and b.G (release v2)'
              runbook: &GoDeadlock The diagnosis says who waits for what. If the process still runs, restart it. `gocrash --source` on the dump shows where each lock was taken.
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop&var-bug=b1-cycle
          - exp_labels: {severity: ticket, k8s_namespace_name: shop, gocrash_workload: web, gocrash_finding: all_blocked}
            exp_annotations:
              summary: 'shop/web probably hangs: all_blocked'
              runbook: *GoDeadlock
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=web&var-namespace=shop
      - eval_time: 3m
        alertname: GoLockHolderBlocked
        exp_alerts:
          - exp_labels: {severity: ticket, k8s_namespace_name: shop, gocrash_workload: db, gocrash_finding: blocked_holder}
            exp_annotations:
              summary: 'shop/db probably hangs: blocked_holder'
              runbook: &GoLockHolderBlocked The diagnosis names the goroutine that probably holds the others up, and what it waits for. Look at that channel, pool or peer first.
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=db&var-namespace=shop
      - {eval_time: 18m, alertname: GoDeadlock, exp_alerts: []}

  - name: a pile-up names its function
    interval: 1m
    input_series:
      - series: gocrash_findings_total{k8s_namespace_name="shop", gocrash_workload="cart", gocrash_finding="pileup"}
        values: 0 1x5
      - series: gocrash_goroutines{k8s_namespace_name="shop", gocrash_workload="cart", gocrash_goroutine_state="select"}
        values: 900x6
      - series: 'gocrash_bug_last_seen_seconds{k8s_namespace_name="shop", gocrash_workload="cart", gocrash_type="stack_dump", gocrash_cause="other", gocrash_bug_id="b1-pile", gocrash_finding="pileup", gocrash_bug_title="goroutine pile-up in feed.watch", gocrash_release="v2"}'
        values: 0x6
    alert_rule_test:
      - eval_time: 2m
        alertname: GoGoroutinePileup
        exp_alerts:
          - exp_labels: {severity: ticket, k8s_namespace_name: shop, gocrash_workload: cart, gocrash_goroutine_state: select, gocrash_bug_id: b1-pile, gocrash_bug_title: 'goroutine pile-up in feed.watch', gocrash_release: v2}
            exp_annotations:
              summary: 'shop/cart has a pile-up: 900 goroutines in select, in feed.watch (release v2)'
              runbook: The diagnosis on the dashboard names the function and its creator. Decide whether that count follows the load, or is a leak.
              source_url: ""
              dashboard_url: https://grafana.example.com/d/gocrash?var-service=cart&var-namespace=shop&var-bug=b1-pile
