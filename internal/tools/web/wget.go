package web

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/network"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/units"
	"github.com/whelk-sh/whelk/vfs"
)

const wgetVersion = "1.21.3"

var wgetSpec = tool.Spec{
	Name: "wget", Usage: "[OPTION]... [URL]...", Summary: "Download the URLs that the rules allow.",
	Version: "GNU Wget " + wgetVersion, Trouble: 2, Run: runWget,
	Differs: "Only HTTP/1.1 and HTTPS, with no recursion, timestamping, proxies or .wgetrc. A refusal is status 126. " +
		"No progress is drawn. A transfer that breaks off in its body is not tried again; -c resumes it.",
	Flags: `-O, --output-document=FILE  write every body to one file; - is standard output
-P, --directory-prefix=DIR  save files in this directory
-i, --input-file=FILE  read URLs from a file
-c, --continue  resume a partial file
--no-clobber  skip files that exist (also -nc)
--content-disposition  prefer the server's file name
--trust-server-names  name the file after the last redirect
--content-on-error  save the body of an error too
--no-use-server-timestamps  do not give files the server's time
--spider  only check that the URL exists
-q, --quiet  print no messages
--no-verbose  print one line for each file (also -nv)
-v, --verbose  print every step
-n LETTERS  v, c, d, H or p: short for a --no- flag
-S, --server-response  print the headers received
-o, --output-file=FILE  write messages to a file
-a, --append-output=FILE  add messages to a file
--header=LINE  add or replace a header
-U, --user-agent=NAME  the User-Agent
--referer=URL  the Referer
--user, --http-user=USER  answer a challenge as this user
--password, --http-password=PASSWORD  and with this password
--auth-no-challenge  send them at once
--post-data=DATA  post a form
--post-file=FILE  post a file
--method=METHOD  the method
--body-data=DATA  the body for --method
--body-file=FILE  the same, from a file
--no-cache  ask caches for a fresh copy
--compression=TYPE  auto or gzip: ask for a compressed body, and decode it
--load-cookies=FILE  read cookies
--save-cookies=FILE  write cookies
--keep-session-cookies  write those without an expiry too
--no-cookies  keep no cookies
--max-redirect=NUM  follow at most so many redirects (20)
-t, --tries=NUM  try so many times (20; 0 is for ever)
--retry-connrefused  try again if no connection is made
--waitretry=SECONDS  wait at most so long between tries (10)
-w, --wait=SECONDS  wait between URLs
-T, --timeout=SECONDS  both of the next two
--connect-timeout=SECONDS  time for each connection
--read-timeout=SECONDS  time for each read
--no-check-certificate  do not verify the server's certificate
--ca-certificate=FILE  verify it with these authorities
-4, --inet4-only  use IPv4 addresses only
-6, --inet6-only  use IPv6 addresses only
-h, --help  print this text
-V, --version  print the version
These change nothing here:
--progress=TYPE  how progress is drawn
--show-progress  draw it even with -q
--no-proxy  use no proxy
--no-directories, --no-host-directories, --no-parent, --https-only  rules for recursion
--no-hsts, --no-config, --no-http-keep-alive  keep no state
These are not supported:
-r, --recursive  follow links
-m, --mirror  copy a site
-p, --page-requisites  fetch what a page needs
-N, --timestamping  skip files that are up to date
-b, --background  detach
`,
}

// Wget's exit statuses. Of several failures, the lowest counts.
const (
	wgetGeneric = 1
	wgetFile    = 3
	wgetNetwork = 4
	wgetTLS     = 5
	wgetAuth    = 6
	wgetServer  = 8
)

type verbosity int

const (
	quiet verbosity = iota
	brief
	verbose
)

// wget is one run of the tool.
type wget struct {
	*tool.Call
	template      network.Request
	jar           *jar
	log, document *tool.Writer // of -o and -O, or nil
	verbosity     verbosity
	noClobber     bool

	tries, maxRedirects int
	wait, retryWait     time.Duration
	files               int
	bytes               int64
}

func runWget(c *tool.Call) error {
	w := &wget{Call: c, verbosity: verbose, tries: 20, maxRedirects: 20, retryWait: 10 * time.Second}
	if err := refuseFlags(c, "recursive", "mirror", "page-requisites", "timestamping", "background"); err != nil {
		return err
	}
	if len(c.Args) == 0 && !c.Has("input-file") {
		return c.Fatalf(wgetGeneric, "missing URL\nUsage: wget [OPTION]... [URL]...\n\nTry `wget --help' for more options.")
	}
	if !c.Has("no-cookies") {
		w.jar = &jar{call: c}
	}
	w.template = network.Request{Method: "GET", Insecure: c.Has("no-check-certificate"), Family: addressFamily(c, "inet4-only", "inet6-only")}
	for _, option := range c.Options {
		if err := w.apply(option.Name, option.Value); err != nil {
			return err
		}
	}
	if c.Has("spider") && w.template.Body == nil {
		w.template.Method = "HEAD"
	}
	w.template.Method = strings.ToUpper(c.Value("method", w.template.Method))
	if name, ok := c.Lookup("output-document"); ok {
		if err := w.openDocument(name); err != nil {
			return err
		}
	}
	return w.fetchAll()
}

func (w *wget) apply(flag, value string) (err error) {
	ok, r := true, &w.template
	count := func(into *int) {
		n, err := strconv.Atoi(strings.Replace(value, "inf", "0", 1))
		*into, ok = n, err == nil && n >= 0
	}
	switch flag {
	case "quiet":
		w.verbosity = quiet
	case "no-verbose":
		w.verbosity = min(w.verbosity, brief)
	case "verbose":
		w.verbosity = verbose
	case "no-clobber":
		w.noClobber = true
	case "n":
		if strings.Contains(value, "v") {
			w.verbosity = min(w.verbosity, brief)
		}
		w.noClobber, ok = w.noClobber || strings.Contains(value, "c"), strings.Trim(value, "vcdHp") == ""
	case "tries":
		count(&w.tries)
	case "max-redirect":
		count(&w.maxRedirects)
	case "wait":
		w.wait, ok = parseSeconds(value)
	case "waitretry":
		w.retryWait, ok = parseSeconds(value)
	case "timeout":
		r.IdleTimeout, ok = parseSeconds(value)
		r.ConnectTimeout = r.IdleTimeout
	case "connect-timeout":
		r.ConnectTimeout, ok = parseSeconds(value)
	case "read-timeout":
		r.IdleTimeout, ok = parseSeconds(value)
	case "compression":
		r.Decode, ok = value != "none", value == "none" || value == "auto" || value == "gzip"
	case "header":
		ok = strings.Contains(value, ":")
	case "post-data", "body-data":
		r.Method, r.Body = "POST", []byte(value)
	case "post-file", "body-file":
		r.Body, err = w.ReadFile(value)
		r.Method = "POST"
	case "ca-certificate":
		r.Roots, err = w.ReadFile(value)
	case "load-cookies":
		if w.jar != nil {
			w.jar.load(value)
		}
	case "output-file":
		w.log, err = create(w.Call, value)
	case "append-output":
		w.log, err = w.OpenWriter(value, vfs.Create|vfs.Append, 0o666)
	}
	if err != nil {
		return w.Fatalf(wgetFile, "%s: %v", value, err)
	} else if !ok {
		return w.Fatalf(2, "--%s: Invalid value %s.", flag, w.QuoteValue(value))
	}
	return nil
}

func (w *wget) openDocument(name string) (err error) {
	_, missing := w.Stat(name)
	switch {
	case w.noClobber && missing == nil:
		w.logf(verbose, "File %s already there; not retrieving.\n", w.QuoteValue(name))
		return tool.Exit(wgetGeneric)
	case w.Has("continue") && name != "-":
		w.document, err = w.OpenWriter(name, vfs.Create|vfs.Append, 0o666)
	default:
		w.document, err = create(w.Call, name)
	}
	if err != nil {
		w.Stderrf("%s: %v\n", name, err)
		return tool.Exit(wgetGeneric)
	}
	return nil
}

func (w *wget) fetchAll() error {
	start, count := w.Sys.Now(), 0
	fetch := func(text string) {
		if count++; count > 1 && w.wait > 0 {
			_ = w.Sleep(w.wait) // Check sees that it was stopped
		}
		w.Check()
		w.note((&download{wget: w}).run(text))
	}
	for _, text := range w.Args {
		fetch(text)
	}
	if name, ok := w.Lookup("input-file"); ok {
		list, err := w.ReadFile(name)
		if err != nil {
			w.logf(brief, "%s: %v\nNo URLs found in %s.\n", name, err, name)
			w.note(wgetGeneric)
		}
		for line := range strings.Lines(tool.String(list)) {
			if line = strings.TrimSpace(line); line != "" {
				fetch(line)
			}
		}
	}
	if elapsed := w.Sys.Now().Sub(start); w.files > 0 && (count > 1 || w.Has("input-file")) {
		w.logf(brief, "FINISHED --%s--\nTotal wall clock time: %.1fs\nDownloaded: %d files, %s in %.1fs (%s)\n",
			w.timestamp(), elapsed.Seconds(), w.files, units.Human(w.bytes, 1024), elapsed.Seconds(), rate(w.bytes, elapsed))
	}
	if name, ok := w.Lookup("save-cookies"); ok && w.jar != nil {
		if !w.Has("keep-session-cookies") {
			w.jar.cookies = slices.DeleteFunc(w.jar.cookies, func(c network.Cookie) bool { return c.Expires.IsZero() })
		}
		if err := w.jar.save(name); err != nil {
			w.logf(brief, "Cannot open cookies file %s: %v\n", w.QuoteValue(name), err)
		}
	}
	return nil
}

// note keeps the status that counts most: a refusal, or else the lowest failure.
func (w *wget) note(status int) {
	if status == statusRefused || w.Status != statusRefused && status != 0 && status < cmp.Or(w.Status, statusRefused) {
		w.Status = status
	}
}

// logf prints a message if wget is at least that talkative.
func (w *wget) logf(level verbosity, format string, args ...any) {
	switch {
	case w.verbosity < level:
	case w.log != nil:
		w.log.Printf(format, args...)
	default:
		w.Stderrf(format, args...)
	}
}

func (w *wget) timestamp() string { return w.Sys.Now().UTC().Format(time.DateTime) }

func rate(bytes int64, elapsed time.Duration) string {
	speed, unit := float64(bytes)/max(elapsed, time.Microsecond).Seconds(), 0
	for ; speed >= 1024 && unit < 3; speed /= 1024 {
		unit++
	}
	return fmt.Sprintf("%.1f %s/s", speed, [...]string{"B", "KB", "MB", "GB"}[unit])
}
