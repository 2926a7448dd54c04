package network

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/netip"
	"strconv"
	"time"

	"github.com/whelk-sh/whelk/internal/policy"
)

// addresses looks the URL's host up, once, and returns the addresses that the policy allows.
func (x *exchange) addresses() (allowed []netip.AddrPort, err error) {
	name := x.request.URL.Hostname()
	found := make([]netip.Addr, 1)
	if found[0], err = netip.ParseAddr(name); err != nil && x.host.Resolve != nil {
		found, err = x.host.Resolve(x.ctx, name)
	} else if err != nil {
		found, err = net.DefaultResolver.LookupNetIP(x.ctx, "ip", name)
	}
	if err != nil {
		return nil, NoSuchHost
	}
	x.trace.Resolved = x.p.Sys.Now()
	port, _ := strconv.ParseUint(Port(x.request.URL), 10, 16) // the policy has accepted it
	var refused *policy.Refusal
	for _, ip := range found {
		address := netip.AddrPortFrom(ip.Unmap(), uint16(port))
		if family := x.request.Family; family != 0 && address.Addr().Is4() != (family == 4) {
			continue
		}
		if refusal := x.p.Sys.CheckAddress(name, address); refusal != nil {
			refused = cmp.Or(refused, refusal)
		} else {
			allowed = append(allowed, address)
		}
	}
	switch {
	case len(allowed) > 0:
		return allowed, nil
	case refused != nil:
		return nil, x.p.Sys.Refuse(x.p.PID, refused)
	}
	return nil, NoSuchHost
}

// dial connects to the first of the addresses that answers.
func (x *exchange) dial(addresses []netip.AddrPort) (net.Conn, netip.AddrPort, error) {
	const patience = 3 * time.Second // with an address that is not the last
	dial := x.host.Dial
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	for i, address := range addresses {
		ctx, cancel := x.ctx, func() {}
		if i < len(addresses)-1 {
			ctx, cancel = context.WithTimeout(ctx, patience)
		}
		conn, err := dial(ctx, "tcp", address.String())
		if cancel(); err == nil {
			return conn, address, nil
		}
	}
	return nil, addresses[0], ConnectFailed
}

// connect returns a connection to the URL's origin, which closes when the context ends.
func (x *exchange) connect() (conn net.Conn, err error) {
	defer x.expire(x.request.ConnectTimeout)()
	addresses, err := x.addresses()
	if err != nil {
		return nil, err
	}
	if conn, x.trace.Address, err = x.dial(addresses); err != nil {
		return nil, err
	}
	x.trace.Connected = x.p.Sys.Now()
	x.closeAtEnd(conn)
	if x.request.URL.Scheme != "https" {
		return conn, nil
	}
	config := &tls.Config{ServerName: x.request.URL.Hostname(), NextProtos: []string{"http/1.1"}}
	if !x.trusted {
		if config.InsecureSkipVerify = x.request.Insecure; x.request.Roots != nil {
			config.RootCAs = x509.NewCertPool()
			config.RootCAs.AppendCertsFromPEM(x.request.Roots)
		}
	}
	secure := tls.Client(conn, config)
	if err := secure.Handshake(); err != nil {
		return nil, x.explain(err, TLSFailed)
	}
	x.trace.Secured = x.p.Sys.Now()
	return secure, nil
}
