package whelk

import (
	"context"
	"net"
	"net/http"
	"net/netip"
)

// WithTransport sends the requests that the rules allow through transport, one
// call for each hop of a redirect, with credentials added.
//
// An [*http.Transport] lends its TLS settings, proxy and dialler, and without a
// proxy or DialTLSContext is kept to the addresses that the rules allow. Any
// other transport finds the server by itself, so keeping names from leading to
// private addresses is its job.
func WithTransport(transport http.RoundTripper) Option {
	return func(c *config) { c.network.Transport = transport }
}

// WithResolver looks host names up with resolve. The rules judge what it returns.
func WithResolver(resolve func(ctx context.Context, name string) ([]netip.Addr, error)) Option {
	return func(c *config) { c.network.Resolve = resolve }
}

// WithDialer makes connections with dial, which gets only IP addresses that the rules allow.
func WithDialer(dial func(ctx context.Context, network, address string) (net.Conn, error)) Option {
	return func(c *config) { c.network.Dial = dial }
}
