package network

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/compress"
)

// Response is an answer with the host's credentials masked.
type Response struct {
	Trace
	Code int
	// Version is such as "1.1", and Status such as "200 OK".
	Version, Status string
	// Head is the status line and the header as they came, with the empty line.
	Head   string
	Header Header
	// Length is the size that the server promised for the body, or -1.
	Length int64
	// Received counts the body's bytes so far, before decoding.
	Received int64

	exchange  *exchange
	body      io.Reader
	encodings []string // to undo, outermost first
}

func (r *Response) fill(answer *http.Response, head string) error {
	const parsedGrowth = 16
	x := r.exchange
	if err := x.charge(parsedGrowth * len(head)); err != nil {
		return err
	}
	r.Code, r.Length, r.body = answer.StatusCode, answer.ContentLength, answer.Body
	r.Head, _ = x.secrets.String(head)
	statusLine, fields, _ := strings.Cut(r.Head, "\n")
	r.Version, r.Status, _ = strings.Cut(strings.TrimPrefix(strings.TrimSpace(statusLine), "HTTP/"), " ")
	for line := range strings.Lines(fields) {
		if name, value, ok := strings.Cut(line, ":"); ok && line[0] != ' ' && line[0] != '\t' {
			r.Header = append(r.Header, Field{name, strings.TrimSpace(value)})
		}
	}
	if !x.request.Decode && x.secrets == nil || answer.Body == http.NoBody {
		return nil
	}
	for name := range strings.SplitSeq(strings.ToLower(strings.Join(answer.Header.Values("Content-Encoding"), ",")), ",") {
		if name = strings.TrimSpace(name); name != "" && name != "identity" {
			r.encodings = append(r.encodings, name)
		}
	}
	slices.Reverse(r.encodings)
	if len(r.encodings) > 0 && !x.request.Decode { // only plain text can be masked; the head must match it
		r.Header = r.Header.Without("Content-Encoding", "Content-Length")
		r.Head = statusLine + "\n" + r.Header.String()
	}
	return nil
}

// Close ends the exchange and waits for its goroutines.
func (r *Response) Close() { r.exchange.close() }

// Copy writes the body to w, as it arrives. A body larger than the
// response-size limit, before or after decoding, is cut there and ends the
// run. An error of w is returned as it is.
func (r *Response) Copy(w io.Writer) error {
	const maxEncodings = 5
	x := r.exchange
	if len(r.encodings) > maxEncodings {
		return BadEncoding
	}

	var body io.Reader = &capped{x: x, r: wire{r}}
	for _, name := range r.encodings {
		decoder, err := decode(x, name, body)
		if err != nil {
			return x.explain(err, BadEncoding)
		}
		defer func() { _ = decoder.Close() }() // it only gives memory back
		body = &capped{x: x, r: decoder}
	}
	flush := func() error { return nil }
	if x.secrets != nil {
		// After a failure the rest is dropped: it may end in the middle of a secret.
		masked := x.secrets.Stream(w)
		w, flush = masked, masked.Flush
	}
	for buffer := make([]byte, 128<<10); ; {
		n, readErr := body.Read(buffer)
		if n > 0 {
			if _, err := w.Write(buffer[:n]); err != nil {
				return err
			}
		}
		switch {
		case readErr == io.EOF, errors.Is(readErr, compress.ErrTrailing): //nolint:errorlint // readers return io.EOF itself
			return flush()
		case errors.Is(readErr, errTooLarge):
			return x.p.Budget().Exceed(budget.ResponseSize)
		case readErr != nil:
			return x.explain(readErr, BadEncoding)
		}
	}
}

func decode(x *exchange, encoding string, r io.Reader) (io.ReadCloser, error) {
	format := compress.Gzip
	switch encoding {
	case "gzip", "x-gzip":
	case "zstd":
		format = compress.Zstd
	case "deflate": // with zlib's two-byte header, or from some servers without
		in := bufio.NewReader(r)
		if head, _ := in.Peek(2); len(head) == 2 && head[0]&0xf == 8 && (int(head[0])<<8|int(head[1]))%31 == 0 {
			_, _ = in.Discard(2) // they are buffered
		}
		format, r = compress.Deflate, in
	default:
		return nil, BadEncoding
	}
	return compress.NewReader(&x.p.Account, format, r), nil
}

// wire reads the body as the server sends it.
type wire struct{ *Response }

func (w wire) Read(b []byte) (int, error) {
	x := w.exchange
	defer x.expire(x.request.IdleTimeout)()
	n, err := w.body.Read(b)
	w.Received += int64(n)
	switch {
	case err == io.EOF && x.ctx.Err() == nil: //nolint:errorlint // readers return io.EOF itself
		return n, err
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = Truncated
	}
	return n, x.explain(err, ReceiveFailed)
}

var errTooLarge error = Fault("the reply is too large")

// capped passes on as many bytes as the response-size limit allows, while the exchange lasts.
type capped struct {
	x     *exchange
	r     io.Reader
	count int
}

func (c *capped) Read(b []byte) (int, error) {
	if err := c.x.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := c.r.Read(b)
	if room := c.x.p.Max(budget.ResponseSize) - c.count; n > room {
		n, err = room, errTooLarge
	}
	c.count += n
	return n, err
}

// Cookie is what a Set-Cookie field says.
type Cookie struct {
	Name, Value, Domain, Path string
	Secure, HTTPOnly          bool
	Expires                   time.Time // zero for a session's
}

// Cookies returns the valid cookies that the response sets.
func (r *Response) Cookies() (cookies []Cookie) {
	for _, line := range r.Header.Values("Set-Cookie") {
		c, err := http.ParseSetCookie(line)
		if err != nil {
			continue
		}
		if c.MaxAge != 0 {
			const century = 100 * 365 * 24 * 3600
			c.Expires = time.Unix(r.Answered.Unix()+min(int64(c.MaxAge), century), 0)
		}
		if c.Quoted {
			c.Value = `"` + c.Value + `"`
		}
		cookies = append(cookies, Cookie{c.Name, c.Value, c.Domain, c.Path, c.Secure, c.HttpOnly, c.Expires})
	}
	return cookies
}

// Modified returns the time in the Last-Modified field, if it has one.
func (r *Response) Modified() (time.Time, bool) {
	t, err := http.ParseTime(r.Header.Get("Last-Modified"))
	return t, err == nil
}
