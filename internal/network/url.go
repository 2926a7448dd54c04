package network

import (
	"fmt"
	"net/url"
	"strings"
)

// ParseURL reads a URL, which may be relative to base if that is not nil. The
// result is spelt as it will be sent: without dot segments or a fragment, and
// with the bytes escaped that could not stand in a request line.
func ParseURL(base *url.URL, text string) (*url.URL, error) {
	text, _, _ = strings.Cut(text, "#")
	text, query, hasQuery := strings.Cut(text, "?")
	// With any of these in a path, net/url would drop the escapes that it has.
	text = escapeBytes(text, "\"<>\\^`{|}")
	if hasQuery {
		text += "?" + escapeBytes(query, "")
	}
	u, err := url.Parse(text)
	if err != nil {
		return nil, BadURL
	}
	if base == nil {
		base = &url.URL{}
	}
	if u = base.ResolveReference(u); u.Path == "" && u.Opaque == "" {
		u.Path = "/"
	}
	u.Host = strings.TrimSuffix(u.Host, ":")
	if u.Host == "" && (u.Scheme == "http" || u.Scheme == "https") {
		return nil, BadURL
	}
	return u, nil
}

func escapeBytes(text, also string) string {
	var out []byte
	for _, b := range []byte(text) {
		if b <= ' ' || b > '~' || strings.IndexByte(also, b) >= 0 {
			out = fmt.Appendf(out, "%%%02X", b)
		} else {
			out = append(out, b)
		}
	}
	return string(out)
}

// Port returns the port that a request for u goes to.
func Port(u *url.URL) string {
	switch {
	case u.Port() != "":
		return u.Port()
	case u.Scheme == "https":
		return "443"
	}
	return "80"
}
