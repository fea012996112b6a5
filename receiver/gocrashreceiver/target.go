package gocrashreceiver

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.uber.org/zap"

	"github.com/otel-gocrash/gocrash/internal/pprof"
)

// A target keeps one poller running for each address of an endpoint.
type target struct {
	*liveReceiver
	base    *url.URL
	service string
	client  *http.Client
	logger  *zap.Logger
	pollers map[string]context.CancelFunc // by address
}

func (r *liveReceiver) newTarget(ctx context.Context, host component.Host, config Target) (*target, error) {
	base, err := pprof.ParseAddress(config.Endpoint)
	if err != nil {
		return nil, err
	}
	settings := r.config.ClientConfig
	settings.TLS.ServerName = cmp.Or(settings.TLS.ServerName, base.Hostname()) // requests go to its addresses
	client, err := settings.ToClient(ctx, host.GetExtensions(), r.settings.TelemetrySettings)
	if err != nil {
		return nil, err
	}
	return &target{
		liveReceiver: r, base: base, service: cmp.Or(config.ServiceName, base.Hostname()), client: client,
		logger: r.settings.Logger.With(zap.String("endpoint", base.Redacted())), pollers: map[string]context.CancelFunc{},
	}, nil
}

func (t *target) run(ctx context.Context) {
	failed := failure{telemetry: t.telemetry, logger: t.logger}
	every(ctx, 0, t.config.CollectionInterval, func() {
		addresses, err := t.addresses(ctx)
		failed.note(ctx, err)
		// Where the name server cannot be asked, the last answer stands.
		dnsErr, isDNS := errors.AsType[*net.DNSError](err)
		if err == nil || isDNS && dnsErr.IsNotFound {
			t.follow(ctx, addresses)
		}
	})
}

// addresses returns one host for each process behind the target's name.
func (t *target) addresses(ctx context.Context) ([]string, error) {
	host := t.base.Hostname()
	_, err := netip.ParseAddr(host)
	if err == nil || host == "localhost" || t.config.ClientConfig.ProxyURL != "" {
		return []string{host}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, t.config.ClientConfig.Timeout)
	defer cancel()
	found, err := t.lookUp(ctx, "ip", host)
	// A process with both kinds of address is watched once.
	hasIPv4 := slices.ContainsFunc(found, func(a netip.Addr) bool { return a.Unmap().Is4() })
	var addresses []string
	for _, a := range found {
		if a.Unmap().Is4() == hasIPv4 {
			addresses = append(addresses, a.Unmap().String())
		}
	}
	return addresses, err
}

func (t *target) follow(ctx context.Context, addresses []string) {
	for address, stop := range t.pollers {
		if !slices.Contains(addresses, address) {
			stop()
			delete(t.pollers, address)
		}
	}
	for _, address := range addresses {
		if t.pollers[address] == nil {
			life, stop := context.WithCancel(ctx)
			t.pollers[address] = stop
			t.running.Go(func() { t.newPoller(address).run(life) })
		}
	}
}

// every calls work after a delay, and then at each interval until ctx ends. Calls that it was too slow for are left out.
func every(ctx context.Context, delay, interval time.Duration, work func()) {
	first := time.Now().Add(delay)
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(delay):
			work()
			delay = interval - time.Since(first)%interval
		}
	}
}
