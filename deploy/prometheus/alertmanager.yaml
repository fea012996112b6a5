# A whole configuration for Alertmanager. With one of your own, take the route.
route:
  receiver: ticket
  # A loop with two causes is two alerts, and should be one page.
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
