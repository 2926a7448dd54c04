// Package web holds curl, wget and html-to-markdown. Their requests go through
// package network, which applies the rules.
package web

import (
	"encoding/base64"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/network"
	"github.com/whelk-sh/whelk/internal/policy"
	"github.com/whelk-sh/whelk/internal/tool"
)

// Tools is the package's programs.
var Tools = []*tool.Spec{&curlSpec, &wgetSpec, &markdownSpec}

const statusRefused = 126

// reportRefusal prints err if it is a refusal, however quiet the tool was told
// to be, and reports whether it was one.
func reportRefusal(c *tool.Call, err error) bool {
	refusal, ok := errors.AsType[*policy.Refusal](err)
	if ok {
		quoted := strconv.Quote(c.Sys.Redact(refusal.Target)) // a server chooses the target of a redirect
		c.Warnf("%s: %v", quoted[1:len(quoted)-1], refusal)
	}
	return ok
}

// parseTyped reads a URL from a command line, where the scheme may be left out.
func parseTyped(text string) (*url.URL, error) {
	if scheme, _, ok := strings.Cut(text, ":/"); !ok || strings.ContainsAny(scheme, "/?#:") {
		text = "http://" + text
	}
	return network.ParseURL(nil, text)
}

// redirectOf returns where the answer to a request for u leads, or nil.
func redirectOf(u *url.URL, response *network.Response) (*url.URL, error) {
	location := response.Header.Get("Location")
	if response.Code/100 != 3 || response.Code == 304 || location == "" {
		return nil, nil
	}
	return network.ParseURL(u, location)
}

func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && network.Port(a) == network.Port(b)
}

// override lets the user's header lines replace a tool's own fields. "Name:"
// only removes one, and "Name;" sends it empty.
func override(header network.Header, lines []string) network.Header {
	var custom network.Header
	for _, line := range lines {
		name, value, ok := strings.Cut(line, ":")
		empty := false
		if !ok {
			if name, empty = strings.CutSuffix(line, ";"); !empty {
				continue
			}
		}
		header = header.Without(name)
		if value = strings.TrimSpace(value); value != "" || empty {
			custom = append(custom, network.Field{Name: name, Value: value})
		}
	}
	return append(header, custom...)
}

// fields makes a header of names and values in turn, less those without a value.
func fields(pairs ...string) (header network.Header) {
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			header = append(header, network.Field{Name: pairs[i], Value: pairs[i+1]})
		}
	}
	return header
}

func basicAuth(userAndPassword string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(userAndPassword))
}

// lastSegment returns what follows the last slash or backslash.
func lastSegment(name string) string { return name[strings.LastIndexAny(name, `/\`)+1:] }

// suggestedName returns the file name in a Content-Disposition field, without any directory.
func suggestedName(response *network.Response) string {
	_, name, _ := strings.Cut(response.Header.Get("Content-Disposition"), "filename=")
	end := ";"
	if rest, quoted := strings.CutPrefix(name, `"`); quoted {
		name, end = rest, `"`
	}
	name, _, _ = strings.Cut(name, end)
	if name = lastSegment(name); name == "." || name == ".." || name == "-" {
		return ""
	}
	return name
}

// resumesAt reports whether the response is the rest of a file from that offset.
func resumesAt(response *network.Response, offset int64) bool {
	return response.Code == 206 && strings.HasPrefix(response.Header.Get("Content-Range"), "bytes "+strconv.FormatInt(offset, 10)+"-")
}

func parseSeconds(text string) (time.Duration, bool) {
	const forever = 1e9
	n, err := strconv.ParseFloat(text, 64)
	return time.Duration(min(n, forever) * float64(time.Second)), err == nil && n >= 0
}

// addressFamily returns 4 or 6 for the later of the two flags, or else 0.
func addressFamily(c *tool.Call, only4, only6 string) int {
	switch c.Last(only4, only6) {
	case only4:
		return 4
	case only6:
		return 6
	}
	return 0
}

// refuseFlags reports the first of the named flags that was given as unsupported.
func refuseFlags(c *tool.Call, names ...string) error {
	if name := c.Last(names...); name != "" {
		return c.Unsupported("--" + name)
	}
	return nil
}

// sink writes a body as it arrives, so that a stream can be followed.
type sink struct {
	w     *tool.Writer
	skip  int64 // bytes to drop first
	count int64
}

func (s *sink) Write(b []byte) (int, error) {
	skipped := min(s.skip, int64(len(b)))
	s.w.Put(b[skipped:])
	s.skip, s.count = s.skip-skipped, s.count+int64(len(b))-skipped
	return len(b), s.w.Flush()
}
