apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
featureGates: {KubeletInUserNamespace: true, KubeletCrashLoopBackOffMax: true}
cgroupDriver: cgroupfs
failSwapOn: false
enableServer: false
healthzPort: 0
makeIPTablesUtilChains: false
resolvConf: ""
volumePluginDir: /var/lib/kubelet/volume-plugins
evictionHard: {memory.available: 1Mi}
crashLoopBackOff: {maxContainerRestartPeriod: 1s}
containerLogMaxSize: 200Ki
containerLogMonitorInterval: 3s
