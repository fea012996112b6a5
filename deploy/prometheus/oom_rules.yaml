# Deaths that a pod's log cannot tell. The kernel's OOM kill is a SIGKILL, so the log shows only an
# exit. A Job's pod is replaced and not restarted, so its log does not even show that.
# These rules read kube-state-metrics and node_exporter, and are silent without them.
groups:
  - name: oom-kills
    rules:
      - alert: ContainerOOMKilled
        expr: |
          max by (namespace, pod, container) (increase(kube_pod_container_status_restarts_total[15m])) > 0
          and on (namespace, pod, container)
          kube_pod_container_status_last_terminated_reason{reason="OOMKilled"} == 1
        labels: {severity: ticket}
        annotations:
          summary: '{{ $labels.namespace }}/{{ $labels.container }} was killed in pod {{ $labels.pod }}: out of memory'
          runbook: There is no dump. Take a heap profile, and set GOMEMLIMIT under the container's limit.
          dashboard_url: 'https://grafana.example.com/d/gocrash?var-namespace={{ $labels.namespace | urlquery }}'

      - alert: HostOOMKill
        expr: max by (instance) (increase(node_vmstat_oom_kill[15m])) > 0
        labels: {severity: ticket}
        annotations:
          summary: 'A process on {{ $labels.instance }} was killed: out of memory'
          runbook: There is no dump. `journalctl -k -g oom-kill` names the process.
          dashboard_url: https://grafana.example.com/d/gocrash

  - name: jobs
    rules:
      # A failed Job may be kept for good, so this fires only while the failure is new.
      - alert: JobFailed
        expr: |
          max by (namespace, job_name) (kube_job_failed{condition="true"}) == 1
          unless on (namespace, job_name) max_over_time(kube_job_failed{condition="true"}[1h] offset 15m) == 1
        labels: {severity: ticket}
        annotations:
          summary: 'The Job {{ $labels.namespace }}/{{ $labels.job_name }} failed'
          runbook: If gocrash has no dump of it, it ended with no stack, as log.Fatal does. Read the last lines of its pods.
          dashboard_url: 'https://grafana.example.com/d/gocrash?var-namespace={{ $labels.namespace | urlquery }}'
