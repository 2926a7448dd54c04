package network

import (
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/policy"
)

// Field is one line of a header.
type Field struct{ Name, Value string }

// Header is fields in order. Names match in any case.
type Header []Field

// Values returns the value of each field of that name.
func (h Header) Values(name string) (values []string) {
	for _, field := range h {
		if strings.EqualFold(field.Name, name) {
			values = append(values, field.Value)
		}
	}
	return values
}

// Get returns the first value of that name, or "".
func (h Header) Get(name string) string {
	if values := h.Values(name); len(values) > 0 {
		return values[0]
	}
	return ""
}

// Without returns a copy that lacks the fields of those names.
func (h Header) Without(names ...string) Header {
	return slices.DeleteFunc(slices.Clone(h), func(field Field) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, field.Name) })
	})
}

// String returns the fields as they are on the wire, with the empty line after them.
func (h Header) String() string {
	var text strings.Builder
	for _, field := range h {
		text.WriteString(field.Name + ": " + field.Value + "\r\n")
	}
	return text.String() + "\r\n"
}

// check decides on the request, before any name is looked up.
func (x *exchange) check() *policy.Refusal {
	r := x.request
	if refusal := x.p.Sys.CheckURL(r.Method, r.URL); refusal != nil {
		return refusal
	}
	for _, field := range r.Header {
		name := strings.ReplaceAll(strings.ToLower(field.Name), "_", "-") // CGI servers read both alike
		switch name {
		case "x-http-method-override", "x-http-method", "x-method-override":
			if refusal := x.p.Sys.CheckURL(strings.ToUpper(field.Value), r.URL); refusal != nil {
				return refusal
			}
		}
		if rule := x.objection(name, field.Value); rule != "" {
			return &policy.Refusal{Kind: "url", Target: r.Method + " " + r.URL.String(), Rule: rule}
		}
	}
	return nil
}

// objection says why a field would make a server see another request than the
// policy did, or returns "".
func (x *exchange) objection(name, value string) string {
	const tokenBytes = "abcdefghijklmnopqrstuvwxyz0123456789!#$%&'*+-.^`|~"
	if name == "" || strings.Trim(name, tokenBytes) != "" || strings.ContainsFunc(value, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }) {
		return "a header must be one line, with a plain name and no control characters"
	}
	u, lowered := x.request.URL, strings.ToLower(value)
	switch name {
	case "host", "x-forwarded-host", "x-host":
		if !strings.EqualFold(value, u.Host) && !strings.EqualFold(value, u.Hostname()) {
			return "the " + name + " header must name the URL's host"
		}
	case "forwarded":
		if strings.Contains(lowered, "host") {
			return "the forwarded header must not name a host"
		}
	case "x-original-url", "x-rewrite-url", "upgrade":
		return "the " + name + " header would lead past the network rules"
	case "connection":
		if lowered != "close" && lowered != "keep-alive" {
			return "the connection header must be close or keep-alive"
		}
	case "content-length":
		if value != strconv.Itoa(len(x.request.Body)) {
			return "the content-length header must be the size of the body"
		}
	case "transfer-encoding":
		if lowered != "chunked" {
			return "the transfer-encoding header must be chunked"
		}
	case "range", "request-range":
		if x.trusted {
			return "a range cannot be asked of an origin with a credential, since a part of one could not be masked"
		}
	}
	return ""
}
