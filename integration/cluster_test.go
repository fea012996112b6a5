package integration

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

// kubernetesTool returns the path of a program that install-packages.sh takes from conda-forge.
func kubernetesTool(name string) string { return filepath.Join(root, ".build/kubernetes/bin", name) }

// A cluster is etcd, an API server and the controllers that make pods, all on loopback.
type cluster struct{ dir, kubeconfig string }

func startCluster(t *testing.T) cluster {
	t.Helper()
	dir := t.TempDir()
	k := cluster{dir, filepath.Join(dir, "kubeconfig")}
	etcd, peer := "http://"+collectortest.Address(t), "http://"+collectortest.Address(t)
	serve(t, answers(etcd+"/health"), kubernetesTool("etcd"), "--data-dir="+dir+"/etcd",
		"--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)

	port, token := freePort(t), rand.Text()
	appendTo(t, dir+"/tokens", token+",admin,admin,system:masters\n")
	appendTo(t, dir+"/key", signingKey(t))
	appendTo(t, k.kubeconfig, fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: test,
		clusters: [{name: test, cluster: {server: "https://127.0.0.1:%s", certificate-authority: apiserver.crt}}],
		users: [{name: test, user: {token: %q}}], contexts: [{name: test, context: {cluster: test, user: test}}]}`, port, token))
	ready := func() bool { return k.command("get", "--raw=/readyz").Run() == nil }
	serve(t, ready, kubernetesTool("kube-apiserver"), "--etcd-servers="+etcd,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--secure-port="+port,
		"--cert-dir="+dir, "--token-auth-file="+dir+"/tokens", "--authorization-mode=RBAC",
		"--service-account-issuer=test", "--service-account-key-file="+dir+"/key", "--service-account-signing-key-file="+dir+"/key",
		"--admission-control-config-file=testdata/gke-admission.yaml")

	serve(t, ready, kubernetesTool("kube-controller-manager"), "--kubeconfig="+k.kubeconfig, "--secure-port=0", "--leader-elect=false",
		"--controllers=serviceaccount,resourcequota,daemonset,deployment,replicaset,statefulset,job,cronjob")
	return k
}

func signingKey(t *testing.T) string {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	der, err := x509.MarshalECPrivateKey(key)
	require.NoError(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}))
}

func (k cluster) command(args ...string) *exec.Cmd {
	return exec.Command(kubernetesTool("kubectl"), append([]string{"--kubeconfig=" + k.kubeconfig, "--cache-dir=" + k.dir + "/cache"}, args...)...)
}

func (k cluster) kubectl(t *testing.T, args ...string) string {
	t.Helper()
	output, err := k.command(args...).CombinedOutput()
	require.NoError(t, err, "kubectl %s\n%s", args, output)
	return string(output)
}

func (k cluster) create(t *testing.T, c config) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "object.yaml")
	appendTo(t, file, c.yaml(t))
	k.kubectl(t, "create", "--validate=false", "-f", file)
}

// workload returns a controller of the given kind, or a bare pod. Its pods have its name as the label "workload".
func workload(kind, name string, settings, pod config) config {
	labels := config{"workload": name}
	pod["tolerations"] = []config{{"operator": "Exists"}}
	template := config{"metadata": config{"labels": labels}, "spec": pod}
	version, spec := "apps/v1", config{"template": template, "selector": config{"matchLabels": labels}}
	switch kind {
	case "Pod":
		version, spec = "v1", pod
	case "Job":
		pod["restartPolicy"] = "Never"
		version, spec = "batch/v1", config{"template": template}
	case "CronJob":
		pod["restartPolicy"] = "Never"
		version, spec = "batch/v1", config{"schedule": "* * * * *", "jobTemplate": config{"spec": config{"template": template}}}
	}
	return config{"apiVersion": version, "kind": kind, "metadata": config{"name": name, "labels": labels}, "spec": spec.merge(settings)}
}

type pod struct {
	Metadata struct {
		Name   string
		Labels map[string]string
	}
	Status struct {
		Phase             string
		ContainerStatuses []struct{ RestartCount int }
	}
}

func (k cluster) pods(t *testing.T, namespace string) []pod {
	t.Helper()
	var list struct{ Items []pod }
	require.NoError(t, json.Unmarshal([]byte(k.kubectl(t, "-n", namespace, "get", "pods", "-o", "json")), &list))
	return list.Items
}
