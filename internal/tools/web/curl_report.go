package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/network"
)

func (t *transfer) remarkf(format string, args ...any) {
	if t.Has("verbose") {
		t.Stderrf("* "+format+"\n", args...)
	}
}

// showExchange is -v. It shows the script's own header, which has no credential of the host's.
func (t *transfer) showExchange() {
	r, response := &t.request, t.response
	if address := response.Address; address.IsValid() {
		if t.remarkf("  Trying %s...", address); !response.Connected.IsZero() {
			t.remarkf("Connected to %s (%s) port %d (#0)", r.URL.Hostname(), address.Addr(), address.Port())
		}
	}
	if response.Connected.IsZero() && response.Head == "" {
		return
	}
	header := append(fields("Host", r.URL.Host), r.Header.Without("Host", "Content-Length")...)
	if len(r.Body) > 0 {
		header = append(header, fields("Content-Length", strconv.Itoa(len(r.Body)))...)
	}
	sent := r.Method + " " + r.URL.RequestURI() + " HTTP/1.1\r\n" + header.String()
	if t.sentBytes += len(sent) + len(r.Body); t.Has("verbose") {
		t.Stderrf("%s%s", prefixLines("> ", sent), prefixLines("< ", response.Head))
	}
}

func prefixLines(prefix, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(prefix + line)
	}
	return out.String()
}

// showProgress prints the meter as it stands at the end.
func (t *transfer) showProgress() {
	if stdout := t.FD(1); t.Has("silent") || t.Has("no-progress-meter") || t.file == "" && stdout != nil && stdout.IsTerminal() {
		return
	}
	down, up := t.response.Received, t.uploaded()
	total := max(t.response.Length, down)
	percent := func(part, whole int64) int64 { return part * 100 / max(whole, 1) }
	if t.Has("progress-bar") {
		t.Stderrf("\r%-72s %3d.0%%\n", strings.Repeat("#", int(percent(down, total)*72/100)), percent(down, total))
		return
	}
	clock := "--:--:--"
	if seconds := int(t.end.Sub(t.start).Seconds()); seconds > 0 {
		clock = fmt.Sprintf("%2d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	t.Stderrf("  %% Total    %% Received %% Xferd  Average Speed   Time    Time     Time  Current\n"+
		"                                 Dload  Upload   Total   Spent    Left  Speed\n"+
		"\r%3d %s  %3d %s  %3d %s  %s  %s %s %s --:--:-- %s\n",
		percent(down+up, total+up), fiveColumns(total+up), percent(down, total), fiveColumns(down), percent(up, up), fiveColumns(up),
		fiveColumns(t.speed(down)), fiveColumns(t.speed(up)), clock, clock, fiveColumns(t.speed(down+up)))
}

func fiveColumns(n int64) string {
	if n < 100_000 {
		return fmt.Sprintf("%5d", n)
	}
	unit := 0
	for n >>= 10; n >= 10_000; n >>= 10 {
		unit++
	}
	return fmt.Sprintf("%4d%c", n, "kMGTP"[unit])
}

func (t *transfer) uploaded() int64 {
	if t.response.Code == 0 {
		return 0
	}
	return int64(len(t.request.Body))
}

func (t *transfer) speed(bytes int64) int64 {
	return int64(float64(bytes) / max(t.end.Sub(t.start), time.Microsecond).Seconds())
}

// variable is one name of -w. Its value is a number, a string, or nil for none.
type variable struct {
	name  string
	value any
}

func (t *transfer) variables() []variable {
	r := t.response
	text := func(s string) any {
		if s == "" {
			return nil
		}
		return s
	}
	since := func(moments ...time.Time) json.Number {
		return json.Number(fmt.Sprintf("%.6f", max(cmp.Or(moments...).Sub(t.start), 0).Seconds()))
	}
	var effective, scheme, next, ip string
	var connects int64
	var redirected time.Time
	if u := t.request.URL; u != nil {
		effective = u.String()
	}
	if t.next != nil {
		next = t.next.String()
	}
	if !r.Connected.IsZero() {
		ip, connects = r.Address.Addr().String(), t.redirects+1
	}
	if r.Code != 0 {
		scheme = strings.ToUpper(t.request.URL.Scheme)
	}
	if t.redirects > 0 {
		redirected = t.hopStart
	}
	verified := 0
	if t.failure.code == 60 {
		verified = 1
	}
	return []variable{
		{"content_type", text(r.Header.Get("Content-Type"))}, {"errormsg", text(t.failure.message)}, {"exitcode", t.failure.code},
		{"filename_effective", text(t.file)}, {"http_code", r.Code}, {"http_version", cmp.Or(r.Version, "0")},
		{"method", text(t.request.Method)}, {"num_connects", connects}, {"num_headers", len(r.Header)}, {"num_redirects", t.redirects},
		{"redirect_url", text(next)}, {"referer", text(t.request.Header.Get("Referer"))}, {"remote_ip", ip}, {"remote_port", r.Address.Port()},
		{"response_code", r.Code}, {"scheme", text(scheme)}, {"size_download", r.Received}, {"size_header", t.headBytes},
		{"size_request", t.sentBytes}, {"size_upload", t.uploaded()}, {"speed_download", t.speed(r.Received)},
		{"speed_upload", t.speed(t.uploaded())}, {"ssl_verify_result", verified}, {"time_appconnect", since(r.Secured)},
		{"time_connect", since(r.Connected)}, {"time_namelookup", since(r.Resolved)}, {"time_pretransfer", since(r.Secured, r.Connected)},
		{"time_redirect", since(redirected)}, {"time_starttransfer", since(r.Answered)}, {"time_total", since(t.end)},
		{"url", t.typed}, {"url_effective", text(effective)}, {"urlnum", t.transfers},
	}
}

// writeOut prints the format of -w.
func (t *transfer) writeOut() {
	if t.format == "" {
		return
	}
	variables, toStderr := t.variables(), false
	put := func(text string) {
		if toStderr {
			t.Stderrf("%s", text)
		} else {
			t.Stdout.WriteString(text)
		}
	}
	lastBrace := strings.LastIndexByte(t.format, '}')
	for rest := t.format; rest != ""; {
		t.Check()
		size := 2
		switch escape := strings.IndexByte("nrt", rest[min(1, len(rest)-1)]); {
		case strings.HasPrefix(rest, "%%"):
			put("%")
		case rest[0] == '\\' && escape >= 0:
			put("\n\r\t"[escape : escape+1])
		case len(t.format)-len(rest) < lastBrace && (strings.HasPrefix(rest, "%{") || strings.HasPrefix(rest, "%header{")):
			size = strings.IndexByte(rest, '}') + 1
			switch kind, name, _ := strings.Cut(rest[1:size-1], "{"); {
			case kind == "header":
				put(t.response.Header.Get(name))
			case name == "stdout" || name == "stderr":
				toStderr = name == "stderr"
			case name == "onerror" && t.failure.code == 0:
				return
			case name != "onerror":
				put(t.expand(name, variables))
			}
		default:
			if size = strings.IndexAny(rest[1:], `%\`) + 1; size == 0 {
				size = len(rest)
			}
			put(rest[:size])
		}
		rest = rest[size:]
	}
}

func (t *transfer) expand(name string, variables []variable) string {
	var members []string
	switch name {
	case "json":
		for _, v := range variables {
			members = append(members, toJSON(v.name)+":"+toJSON(v.value))
		}
		return "{" + strings.Join(members, ",") + "}"
	case "header_json":
		return headerJSON(t.response.Header)
	case "http_code", "response_code":
		return fmt.Sprintf("%03d", t.response.Code)
	}
	for _, v := range variables {
		if v.name == name {
			return fmt.Sprint(cmp.Or(v.value, any("")))
		}
	}
	t.Sys.NoteUnsupported("curl -w %{" + name + "}")
	t.Warnf("unknown --write-out variable: '%s'", name)
	return ""
}

func headerJSON(header network.Header) string {
	var names []string
	values := map[string][]string{}
	for _, field := range header {
		name := strings.ToLower(field.Name)
		if values[name] == nil {
			names = append(names, name)
		}
		values[name] = append(values[name], field.Value)
	}
	for i, name := range names {
		names[i] = toJSON(name) + ":" + toJSON(values[name])
	}
	return "{" + strings.Join(names, ",\n") + "\n}"
}

func toJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings and numbers always encode
	return strings.TrimSuffix(text.String(), "\n")
}
