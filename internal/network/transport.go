package network

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
)

// maxHead bounds the heads of one answer, interim ones included.
const maxHead = 300 << 10

// closeAtEnd closes c when the context ends, which wakes whatever waits on it.
func (x *exchange) closeAtEnd(c io.Closer) {
	x.spawn(func() {
		<-x.ctx.Done()
		_ = c.Close() // nothing more is wanted from it
	})
}

// direct speaks HTTP/1.1 on a connection of its own. Unlike [http.Transport] it
// keeps no pool, and can show the head as the server wrote it.
func (x *exchange) direct(request *http.Request) (answer *http.Response, head string, err error) {
	conn, err := x.connect()
	if err != nil {
		return nil, "", err
	}
	// A server may answer before it has read the body; any failure shows in the read.
	x.spawn(func() { _ = request.Write(conn) })
	defer x.expire(x.request.IdleTimeout)()
	source := &headRecorder{r: conn}
	in := bufio.NewReader(source)
	for start := 0; ; {
		answer, err = http.ReadResponse(in, request)
		end := len(source.seen) - in.Buffered()
		switch {
		case err != nil && len(source.seen) == 0 && errors.Is(source.err, io.EOF):
			return nil, "", EmptyReply
		case err != nil && source.err != nil:
			return nil, "", source.err
		case err != nil || answer.StatusCode == http.StatusSwitchingProtocols:
			return nil, "", BadReply
		case answer.StatusCode >= http.StatusOK:
			head, source.seen, source.done = string(source.seen[start:end]), nil, true
			return answer, head, nil
		}
		start = end
	}
}

// headRecorder keeps what is read until the head is done.
type headRecorder struct {
	r    io.Reader
	seen []byte
	done bool
	err  error
}

func (h *headRecorder) Read(b []byte) (n int, err error) {
	if len(h.seen) > maxHead {
		h.err = BadReply
		return 0, h.err
	}
	if n, h.err = h.r.Read(b); !h.done {
		h.seen = append(h.seen, b[:n]...)
	}
	return n, h.err
}

// delegate leaves the request to the embedder's transport.
func (x *exchange) delegate(request *http.Request) (answer *http.Response, head string, err error) {
	defer x.expire(cmp.Or(x.request.IdleTimeout, x.request.ConnectTimeout))()
	transport := x.host.Transport
	if standard, ok := transport.(*http.Transport); ok {
		if transport, err = x.confine(standard.Clone(), request); err != nil {
			return nil, "", err
		}
	}
	if answer, err = transport.RoundTrip(request); err != nil {
		return nil, "", x.explain(err, ConnectFailed)
	}
	if answer.Body == nil {
		answer.Body = http.NoBody
	}
	x.closeAtEnd(answer.Body)
	var text strings.Builder
	status := cmp.Or(answer.Status, fmt.Sprint(answer.StatusCode, " ", http.StatusText(answer.StatusCode)))
	text.WriteString(strings.Replace(cmp.Or(answer.Proto, "HTTP/1.1"), "2.0", "2", 1) + " " + status + "\r\n")
	_ = answer.Header.Write(&text) // a builder takes anything
	return answer, text.String() + "\r\n", nil
}

// confine makes a standard transport keep nothing, and dial only checked
// addresses, unless the embedder has told it another way to the server.
func (x *exchange) confine(t *http.Transport, request *http.Request) (*http.Transport, error) {
	t.DisableKeepAlives, t.DisableCompression, t.MaxResponseHeaderBytes = true, true, maxHead
	x.cleanup = append(x.cleanup, t.CloseIdleConnections)
	if t.Proxy != nil {
		if proxy, err := t.Proxy(request); err != nil || proxy != nil {
			return t, err
		}
	}
	addresses, err := x.addresses()
	if err != nil {
		return nil, err
	}
	if t.DialContext != nil {
		x.host.Dial = t.DialContext
	}
	t.Proxy = nil
	t.DialContext = func(context.Context, string, string) (net.Conn, error) {
		conn, _, err := x.dial(addresses)
		return conn, err
	}
	return t, nil
}
