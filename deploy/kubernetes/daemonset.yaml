apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: otelcol-gocrash
  labels:
    app.kubernetes.io/name: otelcol-gocrash
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: otelcol-gocrash
  updateStrategy:
    # No surge: two collectors cannot share a node's storage.
    rollingUpdate: {maxUnavailable: 10%, maxSurge: 0}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: otelcol-gocrash
    spec:
      automountServiceAccountToken: false
      priorityClassName: system-node-critical # programs crash when their node is short of room
      tolerations:
        - operator: Exists
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        supplementalGroups: [0] # containerd writes pod logs as root:root, mode 0640
        seccompProfile: {type: RuntimeDefault}
        seLinuxOptions: {type: spc_t} # SELinux would deny the host paths; other nodes ignore this
      initContainers:
        # The kubelet makes a hostPath directory that only root can write.
        - name: open-storage
          image: busybox:1.37
          command: [chmod, "0770", /var/lib/otelcol-gocrash]
          securityContext:
            runAsNonRoot: false
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            limits: {cpu: 100m, memory: 32Mi}
          volumeMounts:
            - {name: storage, mountPath: /var/lib/otelcol-gocrash}
      containers:
        - name: otelcol-gocrash # collector.yaml excludes this container's log by its name
          image: otelcol-gocrash
          command: [/otelcol-gocrash]
          args:
            - --config=/etc/otelcol-gocrash/collector.yaml
          envFrom:
            - configMapRef: {name: otelcol-gocrash-environment}
          env:
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - name: GOMEMLIMIT
              value: 300MiB # under the point at which memory_limiter refuses input
          ports:
            - {name: crash-metrics, containerPort: 8889}
            - {name: own-metrics, containerPort: 8888}
            - {name: health, containerPort: 13133}
          startupProbe:
            httpGet: {path: /, port: health}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /, port: health}
          livenessProbe:
            httpGet: {path: /, port: health}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {cpu: "1", memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/otelcol-gocrash, readOnly: true}
            - {name: pod-logs, mountPath: /var/log/pods, readOnly: true}
            - {name: storage, mountPath: /var/lib/otelcol-gocrash}
      volumes:
        - name: config
          configMap: {name: otelcol-gocrash}
        - name: pod-logs
          hostPath: {path: /var/log/pods, type: Directory}
        # On the node, so that offsets, open dumps and unsent records outlive the pod.
        - name: storage
          hostPath: {path: /var/lib/otelcol-gocrash, type: DirectoryOrCreate}
