package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

const ourModule = "github.com/otel-gocrash/gocrash/"

// profilingCollector builds the main package that `make build` generated, with a profiler added.
// At the limit, its processor only reads each body's bytes once.
func profilingCollector(atTheLimit bool) (string, error) {
	root, err := collectortest.Root()
	if err != nil {
		return "", err
	}
	source := filepath.Join(root, ".build", "otelcol-gocrash")
	binary, overlayFile := source+"-profiling", source+"-overlay.json"
	files := map[string]string{filepath.Join(source, "profiler.go"): filepath.Join(root, "bench", "testdata", "profiler.go")}
	if atTheLimit {
		binary += "-limit"
		files[filepath.Join(root, "processor", "gocrashprocessor", "factory.go")] = filepath.Join(root, "bench", "testdata", "limit.go")
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": files})
	if err := errors.Join(err, os.WriteFile(overlayFile, overlay, 0o600)); err != nil {
		return "", err
	}
	build := exec.Command("go", "build", "-C", source, "-trimpath", "-overlay", overlayFile, "-o", binary)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building a collector with a profiler: %w\n%s", err, out)
	}
	return binary, nil
}

// profileDuring returns the CPU profile of the collector whose profiler is at address, while work runs.
func profileDuring(address string, work func() error) (*profile.Profile, error) {
	ask := func(what string) ([]byte, error) {
		response, err := http.Get("http://" + address + "/" + what)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		return io.ReadAll(response.Body)
	}
	if _, err := ask("start"); err != nil {
		return nil, err
	}
	if err := work(); err != nil {
		return nil, err
	}
	data, err := ask("stop")
	if err != nil {
		return nil, err
	}
	return profile.ParseData(data)
}

// A share counts a profile's samples.
type share struct{ ours, all float64 }

func shareOf(p *profile.Profile) (s share) {
	for _, sample := range p.Sample {
		n := float64(sample.Value[0])
		if s.all += n; isOurs(sample) {
			s.ours += n
		}
	}
	return s
}

// isOurs reports whether a sample is in gocrash or in what it calls, but for the next consumer.
func isOurs(sample *profile.Sample) bool {
	for _, location := range sample.Location { // innermost first
		for _, line := range location.Line {
			switch name := line.Function.Name; {
			case strings.HasPrefix(name, ourModule):
				return true
			case strings.HasSuffix(name, ".ConsumeLogs"):
				return false
			}
		}
	}
	return false
}

// percent returns the share with its 95% confidence interval.
func (s share) percent() string {
	p := s.ours / s.all
	margin := 1.96 * math.Sqrt(p*(1-p)/s.all)
	return fmt.Sprintf("%.1f%% ± %.1f", 100*p, 100*margin)
}

// shareRow checks what a pipeline makes of a load, and then adds up a profile from each round.
func (b *bench) shareRow(name, work string, l load, p pipeline) (row, error) {
	if err := l.check(p); err != nil {
		return row{}, err
	}
	binary, err := profilingCollector(name == limitProfile)
	if err != nil {
		return row{}, err
	}
	l.profiled = true
	var profiles []*profile.Profile
	for range b.rounds {
		out, err := l.run(binary, p.settings)
		if err != nil {
			return row{}, err
		}
		profiles = append(profiles, out.profile)
	}
	sum, err := profile.Merge(profiles)
	if err != nil {
		return row{}, err
	}
	s := shareOf(sum)
	b.shares[name] = s
	return row{
		work, "gocrash's share of the collector's CPU profile", s.percent(),
		fmt.Sprintf("%.0f of %.0f samples", s.ours, s.all),
	}, b.keep(name, sum)
}

// limitProfile names the profile of the processor that only reads bytes.
const limitProfile = "limit"

// ratioRows compares two shares, if both have been measured.
func (b *bench) ratioRows(work, measure, name, beside string) []row {
	s, other := b.shares[name], b.shares[beside]
	if s.ours == 0 || other.ours == 0 {
		return nil
	}
	ratio := s.ours / s.all / (other.ours / other.all)
	margin := 1.96 * ratio * math.Sqrt(1/s.ours+1/other.ours)
	return []row{{work, measure, fmt.Sprintf("%.2f ± %.2f", ratio, margin), s.percent() + " and " + other.percent()}}
}

func (b *bench) keep(name string, p *profile.Profile) error {
	if b.profiles == "" {
		return nil
	}
	file, err := os.Create(filepath.Join(b.profiles, name+".pprof"))
	if err != nil {
		return err
	}
	return errors.Join(p.Write(file), file.Close())
}
