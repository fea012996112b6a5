package integration

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

// runtimeFiles is where install-packages.sh unpacks containerd, runc and busybox.
var runtimeFiles = filepath.Join(root, ".build/kubernetes/runtime")

// startKubelet joins the sandbox to a cluster as its node, with the images of the given archives.
func startKubelet(t *testing.T, k cluster, images ...string) {
	t.Helper()
	files, err := filepath.Abs(runtimeFiles)
	require.NoError(t, err)
	t.Setenv("PATH", files+"/usr/bin:"+files+"/usr/sbin:"+os.Getenv("PATH"))
	// Pods use the node's network, but containerd is not ready without one of their own.
	appendTo(t, "/etc/cni/lo.conflist", `{"cniVersion": "0.3.1", "name": "lo", "plugins": [{"type": "loopback"}]}`)
	serve(t, func() bool { return exec.Command("ctr", "version").Run() == nil }, "containerd", "--config=testdata/node/containerd.toml")
	for _, image := range images {
		run(t, ".", nil, "ctr", "--namespace=k8s.io", "images", "import", "--snapshotter=native", image)
	}

	ready := func() bool {
		return k.command("wait", "--for=condition=Ready", "--timeout=5s", "node/sandbox").Run() == nil
	}
	// Once a minute, the kubelet deletes all but the newest of a container's runs that do not run. It counts one
	// that is about to start, and so by chance takes the log of the last death. A minimum age prevents that.
	serve(t, ready, kubernetesTool("kubelet"), "--config=testdata/node/kubelet.yaml", "--kubeconfig="+k.kubeconfig, "--node-ip="+nodeIP,
		"--minimum-container-ttl-duration=1h")
	serve(t, ready, kubernetesTool("kube-scheduler"), "--kubeconfig="+k.kubeconfig, "--secure-port=0", "--leader-elect=false")
}

// nodeIP is the address that testdata/sandbox/node.sh adds to the loopback device.
const nodeIP = "192.0.2.1"

// writeToolsImage writes an image with busybox and mortal. It has the name that the DaemonSet's
// init container asks for, and also serves as the pods' sandbox and as their program.
func writeToolsImage(t *testing.T, path string) {
	t.Helper()
	dir := t.TempDir()
	bin := filepath.Join(dir, "files/bin")
	run(t, ".", nil, "install", "-D", runtimeFiles+"/bin/busybox", bin+"/sh")
	for _, applet := range []string{"chmod", "sleep"} {
		require.NoError(t, os.Symlink("sh", filepath.Join(bin, applet)))
	}
	buildMortal(t, bin)
	run(t, dir, nil, "tar", "-cf", "layer.tar", "-C", "files", "bin")
	appendTo(t, dir+"/config.json", fmt.Sprintf(
		`{"os": "linux", "architecture": %q, "config": {"Cmd": ["/bin/sleep", "86400"]}, "rootfs": {"type": "layers", "diff_ids": ["sha256:%x"]}}`,
		runtime.GOARCH, sha256.Sum256([]byte(read(t, dir, "layer.tar")))))
	appendTo(t, dir+"/manifest.json", `[{"Config": "config.json", "RepoTags": ["busybox:1.37"], "Layers": ["layer.tar"]}]`)
	run(t, dir, nil, "tar", "-cf", path, "manifest.json", "config.json", "layer.tar")
}
