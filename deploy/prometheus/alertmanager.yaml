# A whole configuration for Alertmanager. With one of your own, take the route.
route:
  receiver: ticket
  # Each bug is an alert of its own, so that a silence can mute it. A loop should still be one page.
  group_by: [alertname, k8s_namespace_name, gocrash_workload]
  group_wait: 10s
  group_interval: 1m # how long a workload's second bug waits
  routes:
    - receiver: page
      matchers: [severity="page"]

# Replace the webhooks with your pager and your ticket queue.
receivers:
  - name: page
    webhook_configs: [{url: "https://pager.example.com/"}]
  - name: ticket
    webhook_configs: [{url: "https://tickets.example.com/"}]
