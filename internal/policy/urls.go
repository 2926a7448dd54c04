package policy

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

type networkRules struct {
	prefixes         []prefix
	allowed, blocked []hostEntry
	methods          []string
	credentials      []credential
	secrets          []string
}

// origin is a URL's scheme, host and port, each in one spelling.
type origin struct{ scheme, host, port string }

type prefix struct {
	origin
	segments []string
}

type hostEntry struct {
	entry      string
	host, port string
	subdomains bool
}

type credential struct {
	origin
	header, value string
}

func originOf(u *url.URL) (origin, error) {
	o := origin{u.Scheme, canonicalHost(u.Hostname()), u.Port()}
	switch {
	case o.scheme != "http" && o.scheme != "https":
		return o, errors.New("only http and https URLs can be allowed")
	case u.User != nil:
		return o, errors.New("a URL must not hold a user name or password")
	case o.host == "" || u.Opaque != "" || strings.ContainsFunc(o.host, func(r rune) bool { return r > '~' || r == '%' || r == '*' }):
		return o, errors.New("a URL needs a plain ASCII host name")
	case o.port == "":
		o.port = defaultPort(o.scheme)
	}
	port, err := strconv.ParseUint(o.port, 10, 16)
	if err != nil {
		return o, errors.New("a URL's port must be at most 65535")
	}
	o.port = strconv.FormatUint(port, 10)
	return o, nil
}

func defaultPort(scheme string) string {
	if scheme == "https" {
		return "443"
	}
	return "80"
}

func canonicalHost(host string) string {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Unmap().String()
	}
	return strings.TrimSuffix(strings.ToLower(host), ".")
}

// segmentsOf splits a URL's path. It reports false for one that some server
// would read as going up: with dots that are encoded, once or more, that follow a
// backslash, or that have a parameter after them.
func segmentsOf(u *url.URL) (segments []string, plain bool) {
	for segment := range strings.SplitSeq(strings.TrimPrefix(u.EscapedPath(), "/"), "/") {
		decoded, _ := url.PathUnescape(segment) // EscapedPath is always valid
		segments = append(segments, decoded)
	}
	lenient := strings.NewReplacer("%25", "%", "%2e", ".", "%2f", "/", "%5c", "/", `\`, "/", "%3b", ";")
	text := strings.ToLower(u.Path)
	for range 4 {
		text = lenient.Replace(text)
	}
	for segment := range strings.SplitSeq(text, "/") {
		if name, _, _ := strings.Cut(segment, ";"); strings.TrimRight(name, " \t\r\n\x00") == ".." {
			return nil, false
		}
	}
	return segments, true
}

func parsePrefix(text string) (prefix, error) {
	u, err := url.Parse(text)
	if err != nil || !strings.Contains(text, "://") {
		return prefix{}, fmt.Errorf("%q is not a URL such as https://example.com/api", text)
	}
	o, err := originOf(u)
	segments, plain := segmentsOf(u)
	if err == nil && (!plain || u.RawQuery != "" || u.Fragment != "" || strings.Contains(u.Path, "*")) {
		err = errors.New("a prefix has no query, fragment, * or parent segment")
	}
	if err != nil {
		return prefix{}, fmt.Errorf("%q: %w", text, err)
	}
	if last := len(segments) - 1; segments[last] == "" {
		segments = segments[:last]
	}
	return prefix{o, segments}, nil
}

func parseHosts(field string, entries []string) (hosts []hostEntry, err error) {
	for _, entry := range entries {
		name, subdomains := strings.CutPrefix(entry, "*.")
		if address, err := netip.ParseAddr(name); err == nil && address.Is6() {
			name = "[" + name + "]"
		}
		u, err := url.Parse("http://" + name)
		var o origin
		if err == nil {
			o, err = originOf(u)
		}
		if err != nil || u.Host != name {
			return nil, fmt.Errorf("%s: %q is not a host, host:port or *.domain", field, entry)
		}
		if u.Port() == "" {
			o.port = ""
		}
		hosts = append(hosts, hostEntry{entry, o.host, o.port, subdomains})
	}
	return hosts, nil
}

func (n *networkRules) compile(r *Rules, host Host) (err error) {
	for _, text := range r.AllowedURLs {
		p, err := parsePrefix(text)
		if err != nil {
			return fmt.Errorf("allowed URL %w", err)
		}
		n.prefixes = append(n.prefixes, p)
	}
	if n.allowed, err = parseHosts("allowed_http_hosts", r.AllowedHTTPHosts); err != nil {
		return err
	}
	if n.blocked, err = parseHosts("blocked_http_hosts", r.BlockedHTTPHosts); err != nil {
		return err
	}
	n.methods = []string{"GET", "HEAD"}
	for _, method := range r.AllowedHTTPMethods {
		if method = strings.ToUpper(method); method == "" || strings.Trim(method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ-") != "" {
			return fmt.Errorf("allowed method %q is not the name of one", method)
		}
		n.methods = append(n.methods, method)
	}
	for _, c := range r.Credentials {
		if err := n.addCredential(c, host); err != nil {
			return fmt.Errorf("credential for %q: %w", c.Origin, err)
		}
	}
	return nil
}

func (n *networkRules) addCredential(c Credential, host Host) error {
	p, err := parsePrefix(c.Origin)
	if err != nil || len(p.segments) > 0 {
		return errors.New("the origin must be like https://example.com, with no path")
	}
	fromEnv := ""
	if c.Env != "" {
		if fromEnv, _ = host.LookupEnv(c.Env); fromEnv == "" {
			return fmt.Errorf("the host variable %s is not set", c.Env)
		}
	}
	value := c.Value + fromEnv
	words := strings.Fields(value)
	if c.Header == "" || len(words) == 0 || strings.ContainsAny(c.Header+value, "\r\n\x00") {
		return errors.New("it needs a header and a value, each on one line")
	}
	n.credentials = append(n.credentials, credential{p.origin, c.Header, value})
	// A server may echo the token without its scheme, as in "Bearer TOKEN".
	n.secrets = append(n.secrets, value, cmp.Or(fromEnv, words[len(words)-1]))
	return nil
}

func (h hostEntry) covers(host string) bool {
	if h.subdomains {
		return strings.HasSuffix(host, "."+h.host)
	}
	return host == h.host
}

// CheckURL decides on one request. Each hop of a redirect is one.
func (p *Policy) CheckURL(method string, u *url.URL) *Refusal {
	n := &networkRules{}
	if p != nil {
		n = &p.network
	}
	target := method + " " + u.Redacted()
	o, err := originOf(u)
	if err != nil {
		return &Refusal{Kind: "url", Target: target, Rule: err.Error()}
	}
	segments, plain := segmentsOf(u)
	if !plain {
		return &Refusal{Kind: "url", Target: target, Rule: "a URL's path must not hold .., however it is encoded"}
	}
	for _, h := range n.blocked {
		if h.covers(o.host) && (h.port == "" || h.port == o.port) {
			return listed("url", target, "blocked_http_hosts", h.entry)
		}
	}
	byPrefix := slices.ContainsFunc(n.prefixes, func(p prefix) bool { return p.origin == o && hasPrefix(segments, p.segments) })
	byHost := slices.ContainsFunc(n.allowed, func(h hostEntry) bool {
		return h.covers(o.host) && cmp.Or(h.port, defaultPort(o.scheme)) == o.port
	})
	switch {
	case !byPrefix && !byHost:
		return &Refusal{"url", target, "no network rule allows this URL", "pass --allow-url " + u.Scheme + "://" + u.Host + "/"}
	case !slices.Contains(n.methods, method):
		return &Refusal{"url", target, "no network rule allows the method " + method, "pass --allow-method " + method}
	}
	return nil
}

// specialRanges are not public, though netip has no predicate for them.
const specialRanges = "0.0.0.0/8 100.64.0.0/10 192.0.0.0/24 198.18.0.0/15 240.0.0.0/4 ::/96 64:ff9b:1::/48 2001::/32 2002::/16 fec0::/10"

func isPublic(address netip.Addr) bool {
	address = address.WithZone("")
	if bytes := address.As16(); netip.MustParsePrefix("64:ff9b::/96").Contains(address) { // NAT64
		address = netip.AddrFrom4([4]byte(bytes[12:]))
	}
	for text := range strings.FieldsSeq(specialRanges) {
		if netip.MustParsePrefix(text).Contains(address) {
			return false
		}
	}
	return address.IsGlobalUnicast() && !address.IsPrivate()
}

// CheckAddress decides whether an allowed host name may be dialled at an address
// that it resolved to. One that is not public must itself be named by a rule,
// with that port; "localhost" names the loopback addresses.
func (p *Policy) CheckAddress(host string, address netip.AddrPort) *Refusal {
	ip, port := address.Addr().Unmap(), strconv.Itoa(int(address.Port()))
	target := host + " (" + ip.String() + ")"
	names := func(name string) bool { return name == ip.String() || name == "localhost" && ip.IsLoopback() }
	if p == nil {
		p = &Policy{}
	}
	for _, h := range p.network.blocked {
		if names(h.host) && (h.port == "" || h.port == port) {
			return listed("url", target, "blocked_http_hosts", h.entry)
		}
	}
	if isPublic(ip) ||
		slices.ContainsFunc(p.network.prefixes, func(p prefix) bool { return names(p.host) && p.port == port }) ||
		slices.ContainsFunc(p.network.allowed, func(h hostEntry) bool {
			return names(h.host) && (h.port == port || h.port == "" && (port == "80" || port == "443"))
		}) {
		return nil
	}
	return &Refusal{"url", target, "the name resolves to a private or local address", "also pass --allow-url http://" + netip.AddrPortFrom(ip, address.Port()).String() + "/"}
}

// Credentials returns the headers to add to a request, as names and values in turn.
func (p *Policy) Credentials(u *url.URL) (pairs []string) {
	if o, err := originOf(u); err == nil && p != nil {
		for _, c := range p.network.credentials {
			if c.origin == o {
				pairs = append(pairs, c.header, c.value)
			}
		}
	}
	return pairs
}

// Secrets returns what removes the credentials from a response, or nil if there are none.
func (p *Policy) Secrets() *Redactor {
	if p == nil {
		return nil
	}
	redactor, _ := newRedactor(nil, p.network.secrets, false) // only patterns can be wrong
	return redactor
}
