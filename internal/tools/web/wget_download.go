package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/network"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/units"
	"github.com/whelk-sh/whelk/vfs"
)

// download is wget's work on one URL.
type download struct {
	*wget
	request   network.Request
	first     *url.URL
	file      string
	offset    int64 // to resume at
	authorize bool
	try       int
	redirects int
}

// again stands in for a status when another request must follow.
const again = -1

func (d *download) run(text string) (status int) {
	u, err := parseTyped(text)
	if err != nil {
		d.logf(brief, "%s: Invalid URL.\n", text)
		return wgetGeneric
	}
	d.request, d.first, d.try, d.authorize = d.template, u, 1, d.Has("auth-no-challenge")
	d.request.URL, d.file = u, d.Value("output-document", d.localName(u, ""))
	if info, err := d.Stat(d.file); err == nil && d.noClobber && d.document == nil {
		d.logf(verbose, "File %s already there; not retrieving.\n\n", d.QuoteValue(d.file))
		return 0
	} else if err == nil && d.Has("continue") && d.file != "-" {
		d.offset = info.Size
	}
	if d.Has("spider") {
		d.logf(verbose, "Spider mode enabled. Check if remote file exists.\n")
	}
	for status = again; status == again; {
		d.Check()
		status = d.hop()
	}
	return status
}

// localName returns the file for u, or for the name that a server suggests.
func (d *download) localName(u *url.URL, suggested string) string {
	name := cmp.Or(lastSegment(u.Path), "index.html")
	if u.RawQuery != "" {
		query, err := url.PathUnescape(u.RawQuery)
		if err != nil {
			query = u.RawQuery
		}
		name += "?" + query
	}
	var safe []byte
	for _, b := range []byte(cmp.Or(suggested, name)) {
		if b < ' ' || b == 0x7f || b == '/' {
			safe = fmt.Appendf(safe, "%%%02X", b)
		} else {
			safe = append(safe, b)
		}
	}
	if dir, ok := d.Lookup("directory-prefix"); ok {
		return strings.TrimSuffix(dir, "/") + "/" + string(safe)
	}
	return string(safe)
}

func (d *download) header() network.Header {
	r := &d.request
	var authorization, byteRange, contentType, cache string
	if d.authorize && d.Has("user") {
		authorization = basicAuth(d.Value("user", "") + ":" + d.Value("password", ""))
	}
	if d.offset > 0 {
		byteRange = "bytes=" + strconv.FormatInt(d.offset, 10) + "-"
	}
	if r.Body != nil {
		contentType = formType
	}
	if d.Has("no-cache") {
		cache = "no-cache"
	}
	encoding := "identity"
	if r.Decode {
		encoding = "gzip"
	}
	header := override(fields("Referer", d.Value("referer", ""), "Cache-Control", cache, "Pragma", cache, "Range", byteRange,
		"User-Agent", d.Value("user-agent", "Wget/"+wgetVersion), "Accept", "*/*", "Accept-Encoding", encoding, "Authorization", authorization,
		"Content-Type", contentType), d.Values("header"))
	if !sameOrigin(d.first, r.URL) {
		header = header.Without("Authorization", "Cookie", "Host")
	}
	if header.Get("Cookie") == "" {
		header = append(header, fields("Cookie", strings.Join(d.jar.cookiesFor(r.URL), "; "))...)
	}
	return header
}

// hop makes one request and acts on the answer.
func (d *download) hop() (status int) {
	r := &d.request
	r.Header = d.header()
	start, attempt := d.timestamp(), ""
	response, err := network.Do(d.Process, r)
	if err == nil {
		defer response.Close()
	}
	if d.Check(); reportRefusal(d.Call, err) {
		return statusRefused
	}
	if d.try > 1 {
		attempt = fmt.Sprintf("(try:%2d)  ", d.try)
	}
	d.logf(verbose, "--%s--  %s%s\n", start, attempt, r.URL)
	d.showConnection(response)
	if err != nil {
		return d.failed(err)
	}
	d.jar.update(r.URL, response)
	if d.Has("server-response") {
		d.logf(verbose, "HTTP request sent, awaiting response... \n")
		d.logf(quiet, "%s\n", prefixLines("  ", printable(strings.TrimSpace(strings.ReplaceAll(response.Head, "\r", "")))))
	} else {
		d.logf(verbose, "HTTP request sent, awaiting response... %s\n", printable(response.Status))
	}
	switch next, err := redirectOf(r.URL, response); {
	case err != nil:
		d.logf(brief, "%s: Invalid URL.\n", printable(response.Header.Get("Location")))
		return wgetGeneric
	case next != nil:
		return d.follow(response, next)
	case response.Code == 401 && !d.authorize && d.Has("user"):
		d.authorize = true
		return again
	case response.Code == 401:
		d.logf(brief, "\nUsername/Password Authentication Failed.\n")
		return wgetAuth
	case d.offset > 0 && (response.Code == 416 || response.Code == 200 && 0 <= response.Length && response.Length <= d.offset):
		d.logf(verbose, "\n    The file is already fully retrieved; nothing to do.\n\n")
		return 0
	case response.Code >= 300:
		return d.rejected(response)
	case d.Has("spider"):
		d.showLength(response)
		if d.logf(verbose, "Remote file exists.\n\n"); d.verbosity == brief {
			d.logf(brief, "%s URL: %s %s\n", d.timestamp(), r.URL, printable(response.Status))
		}
		return 0
	}
	return d.save(response)
}

// printable keeps a server's text from steering a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && !strconv.IsPrint(r) {
			return '?'
		}
		return r
	}, text)
}

func (d *download) showConnection(response *network.Response) {
	address, host := response.Address, d.request.URL.Hostname()
	if !address.IsValid() {
		return
	}
	if ip := address.Addr().String(); ip == host {
		d.logf(verbose, "Connecting to %s... ", address)
	} else {
		d.logf(verbose, "Resolving %s (%[1]s)... %s\nConnecting to %[1]s (%[1]s)|%[2]s|:%d... ", host, ip, address.Port())
	}
	if !response.Connected.IsZero() {
		d.logf(verbose, "connected.\n")
	}
}

func (d *download) showLength(response *network.Response) {
	length := "unspecified"
	if response.Length >= 0 {
		length = strconv.FormatInt(response.Length, 10)
	}
	if response.Length >= 1024 {
		length += " (" + units.Human(response.Length, 1024) + ")"
	}
	if kind, _, _ := strings.Cut(response.Header.Get("Content-Type"), ";"); kind != "" {
		length += " [" + printable(kind) + "]"
	}
	d.logf(verbose, "Length: %s\n", length)
}

func (d *download) follow(response *network.Response, next *url.URL) (status int) {
	r := &d.request
	d.logf(verbose, "Location: %s [following]\n", printable(response.Header.Get("Location")))
	if d.redirects++; d.redirects > d.maxRedirects {
		d.logf(brief, "%d redirections exceeded.\n", d.maxRedirects)
		return wgetServer
	}
	if code := response.Code; r.Method != "HEAD" && (code == 303 || code < 303 && r.Method == "POST") {
		r.Method, r.Body = "GET", nil
	}
	r.URL = next
	return again
}

// failed reports a request that got no answer, and waits if it is worth another try.
func (d *download) failed(err error) (status int) {
	host := d.request.URL.Hostname()
	switch fault, _ := errors.AsType[network.Fault](err); fault {
	case network.NoSuchHost:
		d.logf(verbose, "Resolving %s (%[1]s)... failed: Name or service not known.\n", host)
		d.logf(brief, "wget: unable to resolve host address %s\n", d.QuoteValue(host))
		return wgetNetwork
	case network.BadCertificate:
		d.logf(brief, "ERROR: The certificate of %s is not trusted.\n", d.QuoteValue(host))
		return wgetTLS
	case network.TLSFailed:
		d.logf(brief, "Unable to establish SSL connection.\n")
		return wgetNetwork
	case network.ConnectFailed:
		if d.logf(brief, "failed: Connection refused.\n"); !d.Has("retry-connrefused") {
			return wgetNetwork
		}
	case network.EmptyReply:
		d.logf(verbose, "HTTP request sent, awaiting response... ")
		d.logf(brief, "No data received.\n")
	case network.TimedOut:
		d.logf(verbose, "HTTP request sent, awaiting response... ")
		d.logf(brief, "Read error (Connection timed out) in headers.\n")
	default:
		d.logf(brief, "Read error (%v) in headers.\n", err)
	}
	if d.try == d.tries {
		d.logf(verbose, "Giving up.\n\n")
		return wgetNetwork
	}
	d.logf(verbose, "Retrying.\n\n")
	_ = d.Sleep(min(time.Duration(d.try)*time.Second, d.retryWait)) // the caller checks
	d.try++
	return again
}

func (d *download) rejected(response *network.Response) (status int) {
	if d.Has("content-on-error") && !d.Has("spider") && d.offset == 0 {
		d.note(d.save(response))
	}
	if d.verbosity == brief {
		d.logf(brief, "%s:\n", d.request.URL)
	}
	if _, reason, _ := strings.Cut(response.Status, " "); d.Has("spider") {
		d.logf(brief, "Remote file does not exist -- broken link!!!\n")
	} else {
		d.logf(brief, "%s ERROR %d: %s.\n", d.timestamp(), response.Code, printable(reason))
	}
	d.logf(verbose, "\n")
	return wgetServer
}

// open returns where the body goes. Without -O or -c, that is always a new file.
func (d *download) open(response *network.Response) (*tool.Writer, error) {
	switch {
	case d.document != nil:
		return d.document, nil
	case d.offset > 0:
		return d.OpenWriter(d.file, vfs.Append, 0)
	case d.Has("content-disposition"):
		d.file = d.localName(d.request.URL, suggestedName(response))
	case d.Has("trust-server-names"):
		d.file = d.localName(d.request.URL, "")
	}
	if d.Has("directory-prefix") {
		_ = d.MkdirAll(path.Dir(d.file), 0o777) // opening reports a failure
	}
	for base, n := d.file, 1; ; n++ {
		if info, err := d.Lstat(d.file); err != nil || info.Size == 0 && d.Has("continue") {
			return d.Create(d.file)
		}
		d.Check()
		d.file = base + "." + strconv.Itoa(n)
	}
}

func (d *download) save(response *network.Response) (status int) {
	d.showLength(response)
	out, err := d.open(response)
	if err != nil {
		d.logf(brief, "%s: %v\n\nCannot write to %s (%[2]v).\n", d.file, err, d.QuoteValue(d.file))
		return wgetFile
	}
	shown, saved := d.QuoteValue(d.file), d.QuoteValue(d.file)+" saved"
	if out == d.Stdout {
		shown, saved = d.QuoteValue("STDOUT"), "written to stdout"
	}
	d.logf(verbose, "Saving to: %s\n", shown)
	body := &sink{w: out}
	if !resumesAt(response, d.offset) {
		body.skip = d.offset // the server starts over
	}
	err = response.Copy(body)
	if out != d.document {
		err = cmp.Or(err, out.Close())
	}
	d.Check()
	if fault, ok := errors.AsType[network.Fault](err); ok {
		d.logf(brief, "\n%s - Read error at byte %d (%v).\n", d.timestamp(), d.offset+body.count, fault)
		return wgetNetwork
	} else if err != nil {
		d.logf(brief, "\nCannot write to %s (%v).\n", d.QuoteValue(d.file), err)
		return wgetFile
	}
	if modified, ok := response.Modified(); ok && d.document == nil && !d.Has("no-use-server-timestamps") {
		_ = d.Chtimes(d.file, modified, modified, true) // wget goes on too
	}
	d.files, d.bytes = d.files+1, d.bytes+body.count
	size := strconv.FormatInt(d.offset+body.count, 10)
	if response.Length >= 0 {
		size += "/" + size
	}
	d.logf(verbose, "\n%s (%s) - %s [%s]\n\n", d.timestamp(), rate(body.count, d.Sys.Now().Sub(response.Answered)), saved, size)
	if d.verbosity == brief {
		d.logf(brief, "%s URL:%s [%s] -> \"%s\" [%d]\n", d.timestamp(), d.request.URL, size, d.file, d.try)
	}
	return 0
}
