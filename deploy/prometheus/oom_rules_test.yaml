rule_files: [oom_rules.yaml]
tests:
  - name: a restart after an OOM kill fires, one after an ordinary exit does not
    interval: 1m
    input_series:
      - series: kube_pod_container_status_restarts_total{namespace="shop", pod="cart-1", container="cart"}
        values: 0x4 1x30
      - series: kube_pod_container_status_last_terminated_reason{namespace="shop", pod="cart-1", container="cart", reason="OOMKilled"}
        values: _x5 1x30
      - series: kube_pod_container_status_restarts_total{namespace="shop", pod="web-1", container="web"}
        values: 0x4 1x30
      - series: kube_pod_container_status_last_terminated_reason{namespace="shop", pod="web-1", container="web", reason="Error"}
        values: _x5 1x30
    alert_rule_test:
      - eval_time: 6m
        alertname: ContainerOOMKilled
        exp_alerts:
          - exp_labels: {severity: ticket, namespace: shop, pod: cart-1, container: cart}
            exp_annotations:
              summary: "shop/cart was killed in pod cart-1: out of memory"
              runbook: There is no dump. Take a heap profile, and set GOMEMLIMIT under the container's limit.
              dashboard_url: https://grafana.example.com/d/gocrash?var-namespace=shop
      - {eval_time: 25m, alertname: ContainerOOMKilled, exp_alerts: []}

  - name: a kill on a host fires, and an old one does not
    interval: 1m
    input_series:
      - {series: 'node_vmstat_oom_kill{instance="a"}', values: 0x4 1x5}
      - {series: 'node_vmstat_oom_kill{instance="b"}', values: 7x10}
    alert_rule_test:
      - eval_time: 6m
        alertname: HostOOMKill
        exp_alerts:
          - exp_labels: {severity: ticket, instance: a}
            exp_annotations:
              summary: "A process on a was killed: out of memory"
              runbook: There is no dump. `journalctl -k -g oom-kill` names the process.
              dashboard_url: https://grafana.example.com/d/gocrash

  - name: a Job that fails fires for a while, and one that is kept or succeeds does not
    interval: 1m
    input_series:
      - {series: 'kube_job_failed{namespace="shop", job_name="export-2", condition="true"}', values: _x30 1x30}
      - {series: 'kube_job_failed{namespace="shop", job_name="export-2", condition="false"}', values: _x30 0x30}
      - {series: 'kube_job_failed{namespace="shop", job_name="export-1", condition="true"}', values: 1x60}
      - {series: 'kube_job_failed{namespace="shop", job_name="import", condition="true"}', values: _x30 0x30}
    alert_rule_test:
      - eval_time: 31m
        alertname: JobFailed
        exp_alerts:
          - exp_labels: {severity: ticket, namespace: shop, job_name: export-2}
            exp_annotations:
              summary: The Job shop/export-2 failed
              runbook: If gocrash has no dump of it, it ended with no stack, as log.Fatal does. Read the last lines of its pods.
              dashboard_url: https://grafana.example.com/d/gocrash?var-namespace=shop
      - {eval_time: 46m, alertname: JobFailed, exp_alerts: []}
