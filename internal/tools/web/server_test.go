package web_test

import (
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/whelk-sh/whelk"
	"github.com/whelk-sh/whelk/internal/shelltest"
)

// serve answers what the cases ask for, the same way each time.
func serve(w http.ResponseWriter, r *http.Request) {
	w.Header()["Date"] = nil
	w.Header().Set("Content-Type", "text/plain")
	route, rest, _ := strings.Cut(r.URL.Path[1:], "/")
	code, _ := strconv.Atoi(rest)
	put := func(w io.Writer, text string) { _, _ = io.WriteString(w, text) }
	switch route {
	case "echo": // the request line, the fields that ?show= names, and the body
		body, _ := io.ReadAll(r.Body)
		text := r.Method + " " + r.RequestURI + "\n"
		for _, name := range r.URL.Query()["show"] {
			text += name + "=" + strings.Join(r.Header.Values(name), "|") + "\n"
		}
		put(w, regexp.MustCompile(`-{24,}\w{16}`).ReplaceAllString(text+string(body), "BOUNDARY"))
	case "status":
		w.WriteHeader(code)
		put(w, "body\n")
	case "redirect":
		w.Header().Set("Location", r.URL.Query().Get("to"))
		w.WriteHeader(code)
	case "loop":
		http.Redirect(w, r, "/loop", http.StatusFound)
	case "gzip", "deflate":
		w.Header().Set("Content-Encoding", route)
		var z io.WriteCloser = zlib.NewWriter(w)
		if route == "gzip" {
			z = gzip.NewWriter(w)
		}
		put(z, "squeezed\n")
		_ = z.Close()
	case "login":
		http.SetCookie(w, &http.Cookie{Name: "id", Value: "7", Path: "/"})
		http.Redirect(w, r, "/echo?show=Cookie", http.StatusFound)
	case "private":
		if user, password, _ := r.BasicAuth(); user+password != "ab" {
			w.Header().Set("WWW-Authenticate", `Basic realm="r"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
		put(w, "inside\n")
	case "named":
		w.Header().Set("Content-Disposition", `attachment; filename="../up/report.csv"`)
		put(w, "a,b\n")
	case "short":
		w.Header().Set("Content-Length", "9")
		put(w, "half")
	case "raw":
		conn, _, _ := http.NewResponseController(w).Hijack()
		put(conn, r.URL.Query().Get("text"))
		_ = conn.Close()
	case "slow":
		<-r.Context().Done()
	default:
		http.ServeContent(w, r, "", time.Unix(1_700_000_000, 0), strings.NewReader("0123456789\n"))
	}
}

// withServers starts two servers, and returns the cases with $U and $V set to
// their URLs.
func withServers(t *testing.T, cases []shelltest.Case) (_ []shelltest.Case, urls []string) {
	for range 2 {
		server := httptest.NewServer(http.HandlerFunc(serve))
		t.Cleanup(server.Close)
		urls = append(urls, server.URL)
	}
	cases = slices.Clone(cases)
	for i := range cases {
		cases[i].Script = fmt.Sprintf("U=%s V=%s; %s", urls[0], urls[1], cases[i].Script)
	}
	return cases, urls
}

func run(t *testing.T, cases []shelltest.Case) {
	cases, urls := withServers(t, cases)
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			sandbox, err := whelk.New(whelk.WithURLs(urls...), whelk.WithMethods("POST", "PUT", "DELETE"))
			if err != nil {
				t.Fatal(err)
			}
			res, err := sandbox.Run(t.Context(), c.Script)
			if err != nil || res.Stdout != c.Stdout || res.Status != c.Status || !c.AnyStderr && res.Stderr != c.Stderr {
				t.Errorf("%s\n got %q, %q, %d, %v\nwant %q, %q, %d", c.Script, res.Stdout, res.Stderr, res.Status, err, c.Stdout, c.Stderr, c.Status)
			}
		})
	}
}

func confirm(t *testing.T, cases []shelltest.Case) {
	cases, _ = withServers(t, cases)
	shelltest.Confirm(t, cases)
}
