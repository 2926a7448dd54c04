package network_test

import (
	"bufio"
	"compress/gzip"
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/whelk-sh/whelk"
)

const token = "t0p-s3cret-value"

// world is a pretend network, which opens no socket. Every name resolves to
// its addresses, and every connection is a pipe to its handler.
type world struct {
	addresses []string
	handler   http.HandlerFunc

	mu       sync.Mutex
	lookups  int
	dialled  []string
	requests []*http.Request
}

func (w *world) resolve(context.Context, string) (found []netip.Addr, _ error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lookups++
	for _, text := range w.addresses {
		found = append(found, netip.MustParseAddr(text))
	}
	if found == nil {
		found = append(found, netip.MustParseAddr("203.0.113.7"))
	}
	return found, nil
}

func (w *world) dial(_ context.Context, _, address string) (net.Conn, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.dialled = append(w.dialled, address)
	client, server := net.Pipe()
	go func() {
		defer func() { _ = server.Close() }()
		request, err := http.ReadRequest(bufio.NewReader(server))
		if err != nil {
			return
		}
		w.mu.Lock()
		w.requests = append(w.requests, request)
		w.mu.Unlock()
		recorder := httptest.NewRecorder()
		if to := request.URL.Query().Get("to"); to != "" {
			http.Redirect(recorder, request, to, http.StatusFound)
		} else if w.handler != nil {
			w.handler(recorder, request)
		}
		_ = recorder.Result().Write(server)
	}()
	return client, nil
}

func (w *world) run(t *testing.T, script string, options ...whelk.Option) *whelk.Result {
	t.Helper()
	return run(t, script, append(options, whelk.WithResolver(w.resolve), whelk.WithDialer(w.dial))...)
}

func run(t *testing.T, script string, options ...whelk.Option) *whelk.Result {
	t.Helper()
	sandbox, err := whelk.New(options...)
	if err != nil {
		t.Fatal(err)
	}
	res, err := sandbox.Run(t.Context(), script)
	if err != nil && !errors.Is(err, whelk.ErrLimit) {
		t.Fatal(err)
	}
	return res
}

func wantRefused(t *testing.T, script string, res *whelk.Result) {
	t.Helper()
	if res.Status != 126 || len(res.Denied) != 1 || !strings.Contains(res.Stderr, "refused: "+res.Denied[0].Rule) {
		t.Errorf("%s: want one refusal, got %+v", script, res)
	}
}

func TestEveryRequestIsRefusedByDefault(t *testing.T) {
	for _, script := range []string{`curl -s http://api.test/`, `wget -q https://api.test/`, `curl -s --retry 3 --retry-all-errors api.test`} {
		w := &world{}
		if wantRefused(t, script, w.run(t, script)); w.lookups+len(w.dialled) > 0 {
			t.Errorf("%s reached the network", script)
		}
	}
}

func TestOnlyTheExactOriginPathAndMethodAreAllowed(t *testing.T) {
	allow := whelk.WithURLs("http://api.test/v1")
	for _, args := range []string{
		`https://api.test/v1`, `ftp://api.test/v1`, `file:///etc/passwd`, `http://api.test@evil.test/v1`, `http://api.test.evil.test/v1`,
		`http://api.test:81/v1`, `http://api.test/v10`, `http://api.test/v1/../x`, `http://api.test/v1/%2e%2e/x`, `http://api.test/v1/..%2fx`,
		`'http://api.test/v1/..\x'`, `-X DELETE http://api.test/v1`, `-d x http://api.test/v1`, `-X 'GET /x' http://api.test/v1`,
	} {
		w := &world{}
		if wantRefused(t, args, w.run(t, "curl -s "+args, allow)); w.lookups+len(w.dialled) > 0 {
			t.Errorf("%s reached the network", args)
		}
	}
	w := &world{}
	if res := w.run(t, `curl -fs http://API.test:80/v1/a && wget -q --spider 'api.test/v1?a HTTP/1.1'`, allow); res.Status != 0 || len(w.requests) != 2 {
		t.Errorf("allowed requests: %+v", res)
	}
}

func TestHeadersCannotLeadElsewhere(t *testing.T) {
	for _, header := range []string{
		`Host: other.test`, `X-Forwarded-Host: other.test`, `X_Original_URL: /admin`, `X-HTTP-Method-Override: DELETE`, `X: a\r\nHost: other.test`,
		`Host : other.test`, `Content-Length: 5`, `Transfer-Encoding: gzip`, `Upgrade: h2c`, `Connection: Authorization`,
	} {
		w, script := &world{}, `curl -s -H $'`+header+`' http://api.test/`
		if wantRefused(t, script, w.run(t, script, whelk.WithURLs("http://api.test"))); len(w.dialled) > 0 {
			t.Errorf("%s was sent", header)
		}
	}
}

func TestEveryRedirectHopIsChecked(t *testing.T) {
	for _, client := range []string{"curl -sL", "wget -q"} {
		for _, to := range []string{"http://evil.test/v1", "/admin", "//api.test:81/v1", "file:///etc/passwd"} {
			w, script := &world{}, client+" 'http://api.test/v1?to="+to+"'"
			if wantRefused(t, script, w.run(t, script, whelk.WithURLs("http://api.test/v1"))); len(w.dialled) != 1 {
				t.Errorf("%s dialled %v", script, w.dialled)
			}
		}
	}
}

func TestCredentialsDoNotFollowRedirects(t *testing.T) {
	w := &world{}
	var audited []string
	w.run(t, `curl -s --location-trusted -H 'X-Key: mine' 'http://api.test/?to=http://cdn.test/'`,
		whelk.WithURLs("http://api.test", "http://cdn.test"), whelk.WithCredential("http://api.test", "X-Key", token),
		whelk.WithAudit(func(e whelk.Event) {
			if e.Kind == "request" {
				audited = append(audited, e.URL)
			}
		}))
	if len(w.requests) != 2 || len(audited) != 2 {
		t.Fatalf("%d requests, audited %v", len(w.requests), audited)
	}
	if first, second := w.requests[0].Header["X-Key"], w.requests[1].Header["X-Key"]; !slices.Equal(first, []string{token}) || !slices.Equal(second, []string{"mine"}) {
		t.Errorf("the hops carried %q and %q", first, second)
	}
}

func TestNamesCannotLeadToPrivateAddresses(t *testing.T) {
	const script = `curl -s http://api.test/`
	allow := whelk.WithURLs("http://api.test")
	for _, address := range []string{"127.0.0.1", "10.1.2.3", "192.168.0.1", "169.254.169.254", "0.0.0.0", "::1", "fe80::1", "fd00::1", "::ffff:10.0.0.1"} {
		w := &world{addresses: []string{address}}
		wantRefused(t, address, w.run(t, script, allow))
		wantRefused(t, address+" by a transport", w.run(t, script, allow, whelk.WithTransport(&http.Transport{DialContext: w.dial})))
		if len(w.dialled) > 0 {
			t.Errorf("dialled %v", w.dialled)
		}
	}
	w := &world{addresses: []string{"10.1.2.3", "203.0.113.7"}}
	if w.run(t, script, allow); w.lookups != 1 || !slices.Equal(w.dialled, []string{"203.0.113.7:80"}) {
		t.Errorf("mixed addresses: %d lookups, dialled %v", w.lookups, w.dialled)
	}
	w = &world{addresses: []string{"10.1.2.3"}}
	if res := w.run(t, script, allow, whelk.WithURLs("http://10.1.2.3")); res.Status != 0 || len(w.requests) != 1 {
		t.Errorf("an address that a rule names: %+v", res)
	}
}

func TestEndlessAndCompressedResponsesAreCut(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var out io.Writer = w
		if r.URL.Path == "/bomb" {
			w.Header().Set("Content-Encoding", "gzip")
			out, _ = gzip.NewWriterLevel(w, gzip.BestSpeed)
		}
		for block := make([]byte, 1<<16); r.Context().Err() == nil; {
			_, _ = out.Write(block)
		}
	}))
	defer server.Close()
	const limit = 100_000
	for _, script := range []string{"curl -s $U", "wget -qO- $U", "curl -s --compressed $U/bomb", "wget -qO- --compression gzip $U/bomb"} {
		res := run(t, script+"; echo on", whelk.WithEnv("U", server.URL), whelk.WithURLs(server.URL), whelk.WithLimit("response-size", limit))
		if res.Limit != "response-size" || res.Status != 126 || len(res.Stdout) != limit {
			t.Errorf("%s: limit %q, status %d, %d bytes", script, res.Limit, res.Status, len(res.Stdout))
		}
	}
}

func TestEndlessHeadsAreCut(t *testing.T) {
	w := &world{handler: func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("X", strings.Repeat("x", 1<<20)) }}
	if res := w.run(t, `curl -si api.test`, whelk.WithURLs("http://api.test")); res.Status != 8 || res.Stdout != "" {
		t.Errorf("status %d, %d bytes", res.Status, len(res.Stdout))
	}
}

func TestCredentialsCannotBeReadBack(t *testing.T) {
	w := &world{handler: func(w http.ResponseWriter, r *http.Request) {
		seen := r.Header.Get("Authorization")
		w.Header().Set("X-Seen", seen)
		http.SetCookie(w, &http.Cookie{Name: "k", Value: strings.TrimPrefix(seen, "Bearer ")})
		var out io.Writer = w
		if r.URL.Path == "/gzip" {
			w.Header().Set("Content-Encoding", "gzip")
			z := gzip.NewWriter(w)
			defer func() { _ = z.Close() }()
			out = z
		}
		_, _ = fmt.Fprintln(out, "you sent", seen)
	}}
	var audit strings.Builder
	options := []whelk.Option{
		whelk.WithURLs("http://api.test"), whelk.WithCredential("http://api.test", "Authorization", "Bearer "+token),
		whelk.WithAudit(func(e whelk.Event) { _ = json.NewEncoder(&audit).Encode(e) }),
	}
	for _, script := range []string{
		`curl -sv api.test`, `curl -si -c - -w '%{header_json}' api.test`, `curl -s --compressed api.test/gzip`,
		`curl -s api.test/gzip | gzip -dcf`, `wget -SO- api.test`,
	} {
		// Capitals get past the masking of output, so this sees what the script saw.
		res := w.run(t, "{ "+script+"; } 2>&1 | tr a-z A-Z", options...)
		if strings.Contains(res.Stdout, strings.ToUpper(token)) || !strings.Contains(res.Stdout, "YOU SENT [REDACTED]") {
			t.Errorf("%s printed %q", script, res.Stdout)
		}
	}
	wantRefused(t, "a range", w.run(t, `curl -s -r 0-20 api.test`, options...))
	if strings.Contains(audit.String(), token) {
		t.Errorf("the audit stream holds the credential: %s", &audit)
	}
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestTransportServesAllowedRequests(t *testing.T) {
	transport := whelk.WithTransport(transportFunc(func(r *http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusCreated, Header: http.Header{"A": {"b"}}, Body: io.NopCloser(strings.NewReader(r.URL.Path))}, nil
	}))
	res := run(t, `curl -si https://api.test/x https://evil.test/y`, transport, whelk.WithURLs("https://api.test"))
	if wantRefused(t, "the second URL", res); res.Stdout != "HTTP/1.1 201 Created\r\nA: b\r\n\r\n/x" {
		t.Errorf("got %q", res.Stdout)
	}
}

func TestErrorsHoldNoHostDetail(t *testing.T) {
	detail := errors.New("HOST DETAIL")
	w := &world{}
	for want, options := range map[int][]whelk.Option{
		6: {whelk.WithResolver(func(context.Context, string) ([]netip.Addr, error) { return nil, detail })},
		7: {whelk.WithResolver(w.resolve), whelk.WithDialer(func(context.Context, string, string) (net.Conn, error) { return nil, detail })},
		56: {whelk.WithTransport(transportFunc(func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(iotest.ErrReader(detail))}, nil
		}))},
	} {
		res := run(t, `wget api.test; curl -v -w '%{json}' api.test`, append(options, whelk.WithURLs("http://api.test"))...)
		if res.Status != want || strings.Contains(res.Stdout+res.Stderr, detail.Error()) {
			t.Errorf("want status %d and no detail, got %+v", want, res)
		}
	}
}

func TestCertificatesAreVerified(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	const script = `for flag in -s -k '--cacert ca'; do curl -so /dev/null $flag $U; echo -n "$? "; done; wget -q $U; echo $?`
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	for want, option := range map[string]whelk.Option{
		"60 0 0 5\n":   whelk.WithMethods(),
		"60 60 60 5\n": whelk.WithCredential(server.URL, "X-Key", token), // a script cannot weaken the check then
		"0 0 0 8\n":    whelk.WithTransport(server.Client().Transport),
	} {
		if res := run(t, script, whelk.WithEnv("U", server.URL), whelk.WithURLs(server.URL), whelk.WithFile("ca", string(authority)), option); res.Stdout != want {
			t.Errorf("got %q, want %q", res.Stdout, want)
		}
	}
}

func TestRequestsEndWithTheRunAndLeaveNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/body" {
			w.(http.Flusher).Flush()
		}
		if r.URL.Path != "/" {
			<-r.Context().Done()
		}
	}))
	defer server.Close()
	before := runtime.NumGoroutine()
	for _, transport := range []http.RoundTripper{nil, &http.Transport{}} {
		res := run(t, `curl -s $U; curl -s $U/head & curl -s $U/body | cat & wget -q $U/body`,
			whelk.WithEnv("U", server.URL), whelk.WithURLs(server.URL), whelk.WithTimeout(300*time.Millisecond), whelk.WithTransport(transport))
		if res.Limit != "timeout" {
			t.Errorf("got %+v", res)
		}
	}
	for deadline := time.Now().Add(10 * time.Second); runtime.NumGoroutine() > before; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d goroutines, from %d", runtime.NumGoroutine(), before)
		}
	}
}

func TestTheHostsProxyIsNotUsed(t *testing.T) {
	t.Setenv("HTTP_PROXY", "http://proxy.test:3128")
	w := &world{}
	if w.run(t, `http_proxy=http://proxy.test:3128 curl -s api.test`, whelk.WithURLs("http://api.test")); !slices.Equal(w.dialled, []string{"203.0.113.7:80"}) {
		t.Errorf("dialled %v", w.dialled)
	}
}
