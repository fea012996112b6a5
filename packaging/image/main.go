// Image writes a collector's container image as an archive for `docker load`, `ctr images import`
// and `crane push`. It needs no Docker.
package main

import (
	"archive/tar"
	"bytes"
	"flag"
	"io"
	"log"
	"os"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

var (
	collector    = flag.String("collector", "", "the collector's static binary")
	certificates = flag.String("certificates", "", "the PEM file of the authorities that the collector trusts")
	license      = flag.String("license", "", "the license's text")
	arch         = flag.String("arch", "", "the binary's GOARCH")
	tag          = flag.String("tag", "", "the image's name, as NAME:VERSION")
	output       = flag.String("output", "", "the archive to write")
)

// A file is one that the image takes from the build.
type file struct {
	source, path string
	mode         int64
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := writeImage(); err != nil {
		log.Fatal("image: ", err)
	}
}

func writeImage() error {
	reference, err := name.NewTag(*tag)
	if err != nil {
		return err
	}
	layer, err := layerOf(
		file{*collector, "otelcol-gocrash", 0o755},
		file{*certificates, "etc/ssl/certs/ca-certificates.crt", 0o644},
		file{*license, "LICENSE", 0o644},
	)
	if err != nil {
		return err
	}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: *arch, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{
			User:       "10001:10001",
			Entrypoint: []string{"/otelcol-gocrash"},
			Cmd:        []string{"--config=/etc/otelcol-gocrash/collector.yaml"},
			Labels:     map[string]string{"org.opencontainers.image.version": reference.TagStr()},
		},
	})
	if err != nil {
		return err
	}
	image, err = mutate.AppendLayers(image, layer)
	if err != nil {
		return err
	}
	return tarball.WriteToFile(*output, reference, image)
}

// layerOf gives the files no time and no owner, so that equal files make an equal image.
func layerOf(files ...file) (v1.Layer, error) {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	for _, f := range files {
		content, err := os.ReadFile(f.source)
		if err != nil {
			return nil, err
		}
		if err := archive.WriteHeader(&tar.Header{Name: f.path, Mode: f.mode, Size: int64(len(content))}); err != nil {
			return nil, err
		}
		if _, err := archive.Write(content); err != nil {
			return nil, err
		}
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithCompressedCaching)
}
