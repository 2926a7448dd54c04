package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/network"
	"github.com/whelk-sh/whelk/internal/policy"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

// transfer is curl's work on one URL.
type transfer struct {
	*curl
	typed      string
	file       string // "" for standard output
	remoteName bool
	upload     string
	offset     int64 // to resume at
	out        *tool.Writer

	// The rest describes the latest try.
	request              network.Request
	response             *network.Response
	next                 *url.URL // a redirect that was not followed
	start, hopStart, end time.Time
	redirects, headBytes int64
	sentBytes            int
	failure              curlError
}

// run makes the transfer, reports on it and returns its exit code.
func (t *transfer) run() int {
	t.response = &network.Response{}
	first, err := t.prepare()
	if err == nil {
		err = t.persist(first)
	}
	t.Check()
	if t.out != nil && t.out.Close() != nil && err == nil {
		err = errWrite
	}
	if modified, ok := t.response.Modified(); t.out != nil && t.file != "" {
		if info, statErr := t.Lstat(t.file); err != nil && t.Has("remove-on-error") && statErr == nil && info.Mode.IsRegular() {
			_ = t.Unlink(t.file) // the transfer's error is the one to report
		} else if ok && t.Has("remote-time") {
			_ = t.Chtimes(t.file, modified, modified, true) // curl goes on too
		}
	}
	if reportRefusal(t.Call, err) {
		t.failure = curlError{statusRefused, err.Error()}
	} else if err != nil {
		t.failure = *t.describe(err)
		_ = t.giveUp(&t.failure) // the code is returned below
	}
	t.writeOut()
	return t.failure.code
}

var errWrite = &curlError{23, "Failure writing output to destination"}

// prepare settles the first request and the output's name.
func (t *transfer) prepare() (r network.Request, err error) {
	if r.URL, err = parseTyped(t.typed); err != nil || strings.Contains(t.typed, " ") {
		return r, network.BadURL
	}
	r.Method, r.Decode, r.Insecure, r.Roots = "GET", t.Has("compressed"), t.Has("insecure"), t.roots
	r.Family, r.ConnectTimeout = addressFamily(t.Call, "ipv4", "ipv6"), t.connectTimeout
	switch {
	case t.upload != "":
		if r.Body, err = t.ReadFile(t.upload); err != nil {
			t.Warnf("Can't open '%s'!", t.upload)
			return r, curlErrorf(26, "Failed to open/read local data from file/application")
		}
		if r.Method = "PUT"; strings.HasSuffix(r.URL.Path, "/") && t.upload != "-" {
			r.URL = r.URL.JoinPath(url.PathEscape(path.Base(t.upload)))
		}
	case t.contentType != "":
		r.Method, r.Body = "POST", t.body
	case t.Has("head"):
		r.Method = "HEAD"
	}
	if query := strings.Join(t.query, "&"); query != "" {
		if r.URL, err = network.ParseURL(r.URL, "?"+strings.TrimPrefix(r.URL.RawQuery+"&", "&")+query); err != nil {
			return r, err
		}
	}
	if t.remoteName {
		if t.file = lastSegment(r.URL.EscapedPath()); t.file == "" && !t.Has("remote-header-name") {
			if !t.Has("silent") {
				t.Warnf("Remote file name has no length!")
			}
			return r, curlErrorf(23, "Failed writing received data to disk/application")
		}
	} else if t.file == "-" {
		t.file = ""
	}
	if t.file != "" {
		t.file = t.inOutputDir(t.file)
	}
	if t.offset = max(t.resume, 0); t.resume < 0 {
		if info, err := t.Stat(t.file); err == nil {
			t.offset = info.Size
		}
	}
	return r, nil
}

func (t *transfer) inOutputDir(name string) string {
	if dir, ok := t.Lookup("output-dir"); ok {
		return dir + "/" + name
	}
	return name
}

// persist tries until the transfer works or --retry is used up.
func (t *transfer) persist(first network.Request) error {
	began, backoff := t.Sys.Now(), time.Second
	for left := t.retries; ; left-- {
		err := t.try(first)
		t.end = t.Sys.Now()
		if _, refused := errors.AsType[*policy.Refusal](err); refused {
			return err
		}
		t.showProgress()
		problem := t.passingProblem(err)
		if left == 0 || problem == "" || t.retryMaxTime > 0 && t.end.Sub(began) >= t.retryMaxTime {
			return err
		}
		if err != nil {
			_ = t.giveUp(t.describe(err)) // only the last try's code counts
		}
		delay := cmp.Or(t.retryDelay, backoff)
		if asked, ok := parseSeconds(t.response.Header.Get("Retry-After")); ok && asked > 0 {
			delay = asked
		}
		t.warnf("Problem %s. Will retry in %d seconds. %d retries left.", problem, delay/time.Second, left)
		if err := t.Sleep(delay); err != nil {
			return err
		}
		if backoff = min(2*backoff, 10*time.Minute); t.out != nil && t.file != "" {
			if t.offset > 0 { // what this try added stays, so go on after it
				t.offset += t.response.Received
			}
			_ = t.out.Close() // it starts afresh
			t.out = nil
		}
	}
}

// passingProblem says why another try may go better, or returns "".
func (t *transfer) passingProblem(err error) string {
	switch {
	case errors.Is(err, network.TimedOut), errors.Is(err, network.NoSuchHost):
		return ": timeout"
	case errors.Is(err, network.ConnectFailed) && t.Has("retry-connrefused"):
		return ": connection refused"
	case slices.Contains([]int{408, 429, 500, 502, 503, 504}, t.response.Code):
		return ": HTTP error"
	case err != nil && t.Has("retry-all-errors"):
		return "(retrying all errors)"
	}
	return ""
}

// try makes the request and follows its redirects.
func (t *transfer) try(first network.Request) error {
	t.request, t.start, t.redirects, t.headBytes, t.sentBytes = first, t.Sys.Now(), 0, 0, 0
	if t.maxTime > 0 {
		t.request.Deadline = t.start.Add(t.maxTime)
	}
	referer, auto := strings.CutSuffix(t.Value("referer", ""), ";auto")
	for method := first.Method; ; t.redirects++ {
		r := &t.request
		if !allowsScheme(t.Value("proto", ""), r.URL.Scheme) || t.redirects > 0 && !allowsScheme(t.Value("proto-redir", ""), r.URL.Scheme) {
			return curlErrorf(1, "Protocol %q not supported or disabled in libcurl", r.URL.Scheme)
		}
		r.Method = t.Value("request", method)
		r.Header = t.header(method, referer, sameOrigin(first.URL, r.URL))
		if follow, err := t.hop(); !follow {
			return err
		}
		if t.redirects == t.maxRedirects {
			return curlErrorf(47, "Maximum (%d) redirects followed", t.maxRedirects)
		}
		code := t.response.Code
		if method == "POST" && 301 <= code && code <= 303 && !t.Has("post"+strconv.Itoa(code)) || method == "PUT" && code == 303 {
			method, r.Body = "GET", nil
		}
		if auto {
			referer = r.URL.String()
		}
		r.URL, t.next = t.next, nil
		t.remarkf("Issue another request to this URL: '%s'", r.URL)
	}
}

// allowsScheme reads a list such as "=https" or "-all,+http".
func allowsScheme(list, scheme string) bool {
	allowed := true
	for item := range strings.SplitSeq(strings.ToLower(list), ",") {
		name := strings.TrimLeft(item, "+-=")
		if name == scheme || name == "all" {
			allowed = item[0] != '-'
		} else if strings.HasPrefix(item, "=") {
			allowed = false
		}
	}
	return allowed
}

// header returns the fields for one hop. home reports that it goes to the origin that the user named.
func (t *transfer) header(method, referer string, home bool) network.Header {
	var authorization, encodings, contentType string
	if user, ok := t.Lookup("user"); ok {
		name, password, _ := strings.Cut(user, ":")
		authorization = basicAuth(name + ":" + password)
	} else if token, ok := t.Lookup("oauth2-bearer"); ok {
		authorization = "Bearer " + token
	}
	byteRange := t.Value("range", "")
	if t.offset > 0 {
		byteRange = strconv.FormatInt(t.offset, 10)
	}
	if byteRange != "" {
		if !strings.Contains(byteRange, "-") {
			byteRange += "-"
		}
		byteRange = "bytes=" + byteRange
	}
	accept := "*/*"
	if t.Has("json") {
		accept = "application/json"
	}
	if t.Has("compressed") {
		encodings = "deflate, gzip, zstd"
	}
	if method == "POST" {
		contentType = t.contentType
	}
	home = home || t.Has("location-trusted")
	header := override(fields("Authorization", authorization, "Range", byteRange, "User-Agent", t.Value("user-agent", "curl/"+curlVersion),
		"Accept", accept, "Accept-Encoding", encodings, "Referer", referer, "Content-Type", contentType), t.headers)
	cookies := header.Values("Cookie")
	for _, value := range t.Values("cookie") {
		if strings.Contains(value, "=") {
			cookies = append(cookies, value)
		}
	}
	if !home {
		header, cookies = header.Without("Authorization", "Host"), nil
	}
	if t.request.Body == nil && t.redirects > 0 {
		header = header.Without("Content-Length", "Transfer-Encoding")
	}
	cookies = append(t.jar.cookiesFor(t.request.URL), cookies...)
	return append(header.Without("Cookie"), fields("Cookie", strings.Join(cookies, "; "))...)
}

// hop makes one request, and reports whether its answer is a redirect to follow.
func (t *transfer) hop() (follow bool, err error) {
	t.hopStart, t.next = t.Sys.Now(), nil
	_ = t.Stdout.Flush() // a later write reports a failure
	response, err := network.Do(t.Process, &t.request)
	if t.response = response; err != nil {
		t.showExchange()
		return false, err
	}
	defer response.Close()
	t.showExchange()
	t.headBytes += int64(len(response.Head))
	t.jar.update(t.request.URL, response)
	if t.dump != nil {
		if t.dump.WriteString(response.Head); t.dump.Flush() != nil {
			return false, errWrite
		}
	}
	t.next, err = redirectOf(t.request.URL, response)
	following := t.Has("location") || t.Has("location-trusted")
	if following && err != nil {
		return false, err
	}
	if name := suggestedName(response); name != "" && t.remoteName && t.out == nil && t.Has("remote-header-name") {
		t.file = t.inOutputDir(name)
		if _, err := t.Lstat(t.file); err == nil { // a server must not choose what is overwritten
			t.warnf("Failed to open the file %s: %v", t.file, vfs.EEXIST)
			return false, errWrite
		}
	}
	if t.Has("include") || t.Has("head") {
		if err := t.open(); err != nil {
			return false, err
		}
		t.out.WriteString(response.Head)
	}
	if following && t.next != nil {
		return true, nil
	}
	return false, t.receive()
}

// receive writes the final answer's body.
func (t *transfer) receive() (failure error) {
	response := t.response
	if t.offset > 0 && response.Code == 416 {
		return nil // the file is whole
	}
	if mode := t.Last("fail", "fail-with-body"); response.Code >= 400 && mode != "" {
		if failure = curlErrorf(22, "The requested URL returned error: %d", response.Code); mode == "fail" {
			return failure
		}
	}
	switch {
	case t.maxSize > 0 && response.Length > t.maxSize:
		return curlErrorf(63, "Maximum file size exceeded")
	case t.offset > 0 && response.Code == 200 && response.Length == t.offset:
		return nil
	case t.offset > 0 && !resumesAt(response, t.offset):
		return curlErrorf(33, "HTTP server doesn't seem to support byte ranges. Cannot resume.")
	}
	if err := t.open(); err != nil {
		return err
	}
	return cmp.Or(response.Copy(&sink{w: t.out}), failure)
}

// open makes the output ready, as late as possible, so that a failure spares an old file.
func (t *transfer) open() (err error) {
	if t.out != nil {
		return nil
	}
	if t.file == "" && !t.remoteName {
		t.out = t.Stdout
		return nil
	}
	if t.Has("create-dirs") {
		_ = t.MkdirAll(path.Dir(t.file), 0o750) // opening reports a failure
	}
	how := vfs.Truncate
	if t.offset > 0 {
		how = vfs.Append
	}
	if t.out, err = t.OpenWriter(t.file, vfs.Create|how, 0o666); err != nil {
		t.warnf("Failed to open the file %s: %v", t.file, err)
		return errWrite
	}
	return nil
}

// describe gives an error curl's code and words.
func (t *transfer) describe(err error) *curlError {
	if failure, ok := errors.AsType[*curlError](err); ok {
		return failure
	}
	fault, _ := errors.AsType[network.Fault](err)
	u, response, elapsed := t.request.URL, t.response, t.end.Sub(t.start).Milliseconds()
	switch fault {
	case network.BadURL:
		return &curlError{3, "URL using bad/illegal format or missing URL"}
	case network.NoSuchHost:
		return &curlError{6, "Could not resolve host: " + u.Hostname()}
	case network.ConnectFailed:
		return &curlError{7, fmt.Sprintf("Failed to connect to %s port %s after %d ms: Couldn't connect to server", u.Hostname(), network.Port(u), elapsed)}
	case network.TLSFailed:
		return &curlError{35, "SSL connect error"}
	case network.BadCertificate:
		return &curlError{60, "SSL certificate problem: " + fault.Error()}
	case network.TimedOut:
		received := strconv.FormatInt(response.Received, 10)
		if response.Length >= 0 {
			received += " out of " + strconv.FormatInt(response.Length, 10)
		}
		return &curlError{28, fmt.Sprintf("Operation timed out after %d milliseconds with %s bytes received", elapsed, received)}
	case network.EmptyReply:
		return &curlError{52, "Empty reply from server"}
	case network.BadReply:
		return &curlError{8, "Weird server reply"}
	case network.ReceiveFailed:
		return &curlError{56, "Failure when receiving data from the peer"}
	case network.BadEncoding:
		return &curlError{61, "Unrecognized or bad HTTP Content or Transfer-Encoding"}
	case network.Truncated:
		if response.Length < 0 {
			return &curlError{18, "transfer closed with outstanding read data remaining"}
		}
		return &curlError{18, fmt.Sprintf("transfer closed with %d bytes remaining to read", response.Length-response.Received)}
	}
	return errWrite
}
