// Package network is the only way from a script to a socket.
//
// [Do] makes one HTTP request, if the policy allows it, and follows no
// redirect, so that each hop is judged as a request of its own. It adds the
// host's credentials and masks them in what comes back. Its errors are a
// [*policy.Refusal], a [Fault] or the reason that the process was stopped, and
// so tell nothing of the host. Nothing outlives [Response.Close].
package network

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/whelk-sh/whelk/internal/policy"
	"github.com/whelk-sh/whelk/internal/proc"
)

// Host is how the embedder reaches the network, and what [proc.System.Network]
// points to. A nil field means the operating system's way.
type Host struct {
	Transport http.RoundTripper
	Resolve   func(ctx context.Context, name string) ([]netip.Addr, error)
	Dial      func(ctx context.Context, network, address string) (net.Conn, error)
}

// Request is one hop.
type Request struct {
	Method string
	URL    *url.URL // from [ParseURL]
	Header Header
	Body   []byte
	// Decode asks for the body without its Content-Encoding.
	Decode bool
	// Insecure skips the check of the server's certificate, and Roots, in PEM,
	// replaces the system's authorities. Neither counts for an origin with a
	// credential, or with the embedder's transport.
	Insecure bool
	Roots    []byte
	// Family is 4 or 6 to use only such addresses.
	Family int
	// Deadline is for the whole exchange, ConnectTimeout for making the
	// connection, and IdleTimeout for each wait after that. Zero means none.
	Deadline                    time.Time
	ConnectTimeout, IdleTimeout time.Duration
}

// Trace is how far an exchange got, and when.
type Trace struct {
	Address                                netip.AddrPort // not valid if none was dialled
	Resolved, Connected, Secured, Answered time.Time
}

// exchange is the state of one request, until its response is closed.
type exchange struct {
	p       *proc.Process
	host    Host
	request *Request
	trace   Trace
	secrets *policy.Redactor
	// trusted reports that the request carries a credential of the host's.
	trusted bool

	ctx     context.Context
	cancel  context.CancelCauseFunc
	cleanup []func()
}

// exchangeCost covers the buffers of a connection, of TLS and of masking.
const exchangeCost = 512 << 10

// Do sends the request and reads the head of the answer. The response is never
// nil: after an error it holds only its Trace, and need not be closed.
func Do(p *proc.Process, request *Request) (*Response, error) {
	x := &exchange{p: p, request: request, secrets: p.Sys.Secrets()}
	response := &Response{exchange: x, Length: -1}
	credentials := p.Sys.Credentials(request.URL)
	x.trusted = len(credentials) > 0
	if refusal := x.check(); refusal != nil {
		return response, p.Sys.Refuse(p.PID, refusal)
	}
	p.Sys.Record(policy.Event{Kind: "request", PID: p.PID, Op: request.Method, URL: request.URL.String()})
	if host, ok := p.Sys.Network.(*Host); ok {
		x.host = *host
	}
	if err := x.charge(exchangeCost); err != nil {
		return response, err
	}
	x.start()
	send := x.direct
	if x.host.Transport != nil {
		send = x.delegate
	}
	answer, head, err := send(x.outgoing(credentials))
	if err == nil {
		x.trace.Answered = p.Sys.Now()
		err = response.fill(answer, head)
	}
	response.Trace = x.trace
	if err = x.explain(err, ReceiveFailed); err != nil {
		x.close()
	}
	return response, err
}

// start makes the context that ends with the process, the deadline or the exchange.
func (x *exchange) start() {
	x.ctx, x.cancel = context.WithCancelCause(context.WithoutCancel(x.p.Context()))
	stopped := x.p.Done() // here, since only the process's own goroutine may ask
	x.spawn(func() {
		select {
		case <-stopped:
			x.cancel(nil)
		case <-x.ctx.Done():
		}
	})
	if deadline := x.request.Deadline; !deadline.IsZero() {
		stop := x.expire(max(time.Until(deadline), 1))
		x.cleanup = append(x.cleanup, stop)
	}
}

// spawn runs f, which must end with the context, beside the process.
func (x *exchange) spawn(f func()) {
	wait := x.p.Go(func() error { f(); return nil })
	x.cleanup = append(x.cleanup, func() { _ = wait() }) // a panic has ended the run by itself
}

// expire times the exchange out after d, unless that is zero or stop is called first.
func (x *exchange) expire(d time.Duration) (stop func()) {
	if d <= 0 {
		return func() {}
	}
	timer := time.AfterFunc(d, func() { x.cancel(TimedOut) })
	return func() { timer.Stop() }
}

// charge takes n bytes until the exchange is closed.
func (x *exchange) charge(n int) error {
	err := x.p.Charge(n)
	if err == nil {
		x.cleanup = append(x.cleanup, func() { x.p.Release(n) })
	}
	return err
}

func (x *exchange) close() {
	if x.cancel != nil {
		x.cancel(nil)
	}
	for _, undo := range x.cleanup {
		undo()
	}
	x.cleanup = nil
}

// outgoing builds the request as it goes out. The framing is never the script's.
func (x *exchange) outgoing(credentials []string) *http.Request {
	r := x.request
	// This cannot fail: check has accepted the method, and the URL is set below.
	out, _ := http.NewRequestWithContext(x.ctx, r.Method, "", bytes.NewReader(r.Body))
	target := *r.URL
	out.URL, out.Host, out.Close = &target, target.Host, true
	for _, field := range r.Header {
		switch name := http.CanonicalHeaderKey(field.Name); name {
		case "Host", "Content-Length", "Connection":
		case "Transfer-Encoding":
			out.TransferEncoding, out.ContentLength = []string{"chunked"}, -1
		default:
			out.Header.Add(name, field.Value)
		}
	}
	if out.Header["User-Agent"] == nil {
		out.Header.Set("User-Agent", "") // or Go would name itself
	}
	for i := 0; i < len(credentials); i += 2 {
		out.Header.Set(credentials[i], credentials[i+1])
	}
	return out
}
