package web

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/tool"
)

const curlVersion = "7.88.1"

var curlSpec = tool.Spec{
	Name: "curl", Usage: "[OPTION]... URL...", Summary: "Make HTTP requests to the URLs that the rules allow.",
	Version: "curl " + curlVersion, Trouble: 2, Run: runCurl,
	Differs: "Only HTTP/1.1 and HTTPS, with no proxies, client certificates or configuration files. A refusal is status 126. " +
		"The progress meter shows only its last line, and -v fewer remarks. Uploads are held in memory, and a missing @FILE is an error. Wrong flags are reported in GNU's words.",
	Flags: `--url=URL  one more URL
-g, --globoff  take {} and [] in URLs as they are
-X, --request=METHOD  the method
-I, --head  ask for the header only, and print it
-G, --get  put the data in the query
-H, --header=LINE  add, replace or remove a header; @FILE reads lines
-A, --user-agent=NAME  the User-Agent
-e, --referer=URL  the Referer; ";auto" updates it on redirects
-u, --user=USER:PASSWORD  basic authentication
--basic  the default kind of authentication
--oauth2-bearer=TOKEN  bearer authentication
-b, --cookie=DATA  send NAME=VALUE pairs, or the cookies of a file
-c, --cookie-jar=FILE  save cookies
-r, --range=RANGE  ask for some bytes only
-C, --continue-at=OFFSET  resume; - means at the end of the output file
--compressed  ask for a compressed body, and decode it
-d, --data, --data-ascii=DATA  post a form; @FILE reads it, less newlines
--data-raw=DATA  the same, with no meaning in @
--data-binary=DATA  the same, keeping newlines
--data-urlencode=DATA  the same, encoding [NAME=]TEXT or [NAME]@FILE
--url-query=DATA  add to the query, encoded likewise
--json=DATA  post JSON
-F, --form=NAME=VALUE  post a part; @FILE attaches a file, <FILE gives the text
--form-string=NAME=VALUE  the same, with no meaning in @, < or ;
-T, --upload-file=FILE  put a file
-L, --location  follow redirects
--location-trusted  the same, sending -u to other hosts too
--max-redirs=NUM  follow at most so many (50)
--post301  keep posting after a 301
--post302  keep posting after a 302
--post303  keep posting after a 303
--proto=LIST  the schemes to use, such as =https
--proto-redir=LIST  the schemes to be redirected to
-o, --output=FILE  write a URL's body to a file; #1 is the first glob's text
-O, --remote-name  write it to a file named as in the URL
--remote-name-all  do so for every URL
-J, --remote-header-name  with -O, prefer the server's name
-R, --remote-time  give the file the server's time
--output-dir=DIR  the directory for -o and -O
--create-dirs  make the directories of output files
--remove-on-error  remove the file of a failed transfer
-i, --include  print the header before the body
-D, --dump-header=FILE  write the header to a file
-w, --write-out=FORMAT  print %{variables} after each transfer
-f, --fail  on a status from 400, print no body and exit 22
--fail-with-body  exit 22, but print the body
--fail-early  stop at the first URL that fails
--max-filesize=SIZE  exit 63 if a larger body is announced
-m, --max-time=SECONDS  time for each transfer
--connect-timeout=SECONDS  time for each connection
--retry=NUM  try again after a timeout or a passing HTTP error
--retry-delay=SECONDS  wait so long between tries
--retry-max-time=SECONDS  start no try after this time
--retry-all-errors  try again after any error
--retry-connrefused  try again if no connection is made
-k, --insecure  do not verify the server's certificate
--cacert=FILE  verify it with these authorities
-4, --ipv4  use IPv4 addresses only
-6, --ipv6  use IPv6 addresses only
-s, --silent  print no progress or errors
-S, --show-error  print errors even so
--no-progress-meter  print no progress
-#, --progress-bar  print progress as a bar
-v, --verbose  print the headers sent and received
-h, --help  print this text
-V, --version  print the version
These ask for what is always so:
-N, --no-buffer  write data as it arrives
-q, --disable  read no .curlrc
--http1.1  use HTTP/1.1
--tlsv1.2, --tlsv1, --tlsv1.1, --tlsv1.0  use no older TLS
--noproxy=LIST  use no proxy
--no-keepalive  keep no connection open
These are not supported:
-x, --proxy=URL  use a proxy
-K, --config=FILE  read flags from a file
-E, --cert=FILE  present a certificate
-n, --netrc  read passwords from .netrc
-Z, --parallel  run transfers at once
`,
}

// curl is one run of the tool.
type curl struct {
	*tool.Call
	payload
	headers []string
	jar     *jar // nil unless cookies are on
	roots   []byte
	format  string       // of -w
	dump    *tool.Writer // of -D

	maxTime, connectTimeout, retryDelay, retryMaxTime time.Duration
	retries, maxRedirects, maxSize, resume            int64
	transfers                                         int
}

// curlError is a failure with curl's exit code.
type curlError struct {
	code    int
	message string
}

func (e *curlError) Error() string { return e.message }

func curlErrorf(code int, format string, args ...any) error {
	return &curlError{code, fmt.Sprintf(format, args...)}
}

const curlHint = "curl: try 'curl --help' or 'curl --manual' for more information\n"

func runCurl(call *tool.Call) error {
	c := &curl{Call: call, maxRedirects: 50}
	if err := c.configure(); err != nil {
		return c.giveUp(err)
	}
	urls, outputs := c.targets()
	if len(urls) == 0 {
		c.Stderrf("curl: no URL specified!\n" + curlHint)
		return tool.Exit(2)
	}
	refused := false
	uploads := c.Values("upload-file")
	for i, pattern := range urls {
		output := tool.Option{}
		if i < len(outputs) {
			output = outputs[i]
		} else if c.Has("remote-name-all") {
			output.Name = "remote-name"
		}
		glob := urlGlob{{choices: []string{pattern}}}
		var err error
		if !c.Has("globoff") {
			if glob, err = parseGlob(&c.Account, pattern); err != nil {
				return c.giveUp(err)
			}
		}
		for text, choices := range glob.all {
			c.Check()
			t := &transfer{curl: c, typed: text, file: substituteChoices(&c.Account, output.Value, choices), remoteName: output.Name == "remote-name"}
			if i < len(uploads) {
				t.upload = uploads[i]
			}
			c.Status = t.run()
			refused = refused || c.Status == statusRefused
			if c.transfers++; c.Status != 0 && c.Has("fail-early") {
				break
			}
		}
		if c.Status != 0 && c.Has("fail-early") {
			break
		}
	}
	if refused { // a later success must not hide it
		c.Status = statusRefused
	}
	if name, ok := c.Lookup("cookie-jar"); ok {
		if err := c.jar.save(name); err != nil {
			c.warnf("failed to save cookies in %s: %v", name, err)
		}
	}
	return nil
}

// targets returns the URLs and the flags that say where each goes, in order.
func (c *curl) targets() (urls []string, outputs []tool.Option) {
	taken := 0
	for _, option := range c.Options {
		switch option.Name {
		case "url":
			urls, taken = append(append(urls, c.Args[taken:option.Position]...), option.Value), option.Position
		case "output", "remote-name":
			outputs = append(outputs, option)
		}
	}
	return append(urls, c.Args[taken:]...), outputs
}

func (c *curl) configure() error {
	if err := refuseFlags(c.Call, "proxy", "config", "cert", "netrc", "parallel"); err != nil {
		return err
	}
	for _, option := range c.Options {
		c.Check()
		if err := c.apply(option.Name, option.Value); err != nil {
			return err
		}
	}
	if err := c.payload.finish(c); err != nil {
		return err
	}
	if name, ok := c.Lookup("dump-header"); ok {
		var err error
		if c.dump, err = create(c.Call, name); err != nil {
			c.warnf("Failed to open %s", name)
			return curlErrorf(23, "Failed writing received data to disk/application")
		}
	}
	return nil
}

func (c *curl) apply(flag, value string) (err error) {
	ok := true
	count := func(into *int64, least int64) {
		*into, err = strconv.ParseInt(value, 10, 64)
		ok = err == nil && *into >= least
	}
	switch flag {
	case "max-time":
		c.maxTime, ok = parseSeconds(value)
	case "connect-timeout":
		c.connectTimeout, ok = parseSeconds(value)
	case "retry-delay":
		c.retryDelay, ok = parseSeconds(value)
	case "retry-max-time":
		c.retryMaxTime, ok = parseSeconds(value)
	case "retry":
		count(&c.retries, 0)
	case "max-redirs":
		count(&c.maxRedirects, -1)
	case "continue-at":
		if c.resume = -1; value != "-" {
			count(&c.resume, 0)
		}
	case "max-filesize":
		c.maxSize, err = tool.ParseSize(strings.ToUpper(value))
		ok = err == nil
	case "header":
		if name, fromFile := strings.CutPrefix(value, "@"); fromFile {
			value, err = c.read(name)
			c.Must(64 * (strings.Count(value, "\n") + strings.Count(value, "\r")))
			c.headers = slices.AppendSeq(c.headers, strings.FieldsFuncSeq(value, isLineEnd))
		} else {
			c.headers = append(c.headers, value)
		}
	case "write-out":
		if name, fromFile := strings.CutPrefix(value, "@"); fromFile {
			value, err = c.read(name)
			value = withoutLineEnds(value)
		}
		c.format = value
	case "cacert":
		if c.roots, err = c.ReadFile(value); err != nil {
			return curlErrorf(77, "error setting certificate file: %s", value)
		}
	case "cookie", "cookie-jar":
		if flag == "cookie-jar" || !strings.Contains(value, "=") {
			if c.jar = cmp.Or(c.jar, &jar{call: c.Call}); flag == "cookie" {
				c.jar.load(value)
			}
		}
	default:
		return c.payload.add(c, flag, value)
	}
	if !ok {
		c.Stderrf("curl: option --%s: expected a proper numerical parameter\n"+curlHint, flag)
		return tool.Exit(2)
	}
	return err
}

func isLineEnd(r rune) bool { return r == '\n' || r == '\r' }

func withoutLineEnds(text string) string {
	return strings.NewReplacer("\n", "", "\r", "").Replace(text)
}

// read returns the text of a file that a flag names.
func (c *curl) read(name string) (string, error) {
	data, err := c.ReadFile(name)
	if err != nil {
		if !c.Has("silent") || c.Has("show-error") {
			c.Warnf("%s: %v", name, err)
		}
		return "", curlErrorf(26, "Failed to open/read local data from file/application")
	}
	c.Must(3 * len(data)) // for the encoded copy
	return tool.String(data), nil
}

func (c *curl) warnf(format string, args ...any) {
	if !c.Has("silent") {
		c.Stderrf("Warning: "+format+"\n", args...)
	}
}

// giveUp reports an error and returns what ends the tool with its code.
func (c *curl) giveUp(err error) error {
	failure, ok := errors.AsType[*curlError](err)
	if !ok {
		return err
	}
	if !c.Has("silent") || c.Has("show-error") {
		c.Stderrf("curl: (%d) %s\n", failure.code, failure.message)
	}
	return tool.Exit(failure.code)
}

// create opens a file for writing; "-" is standard output.
func create(c *tool.Call, name string) (*tool.Writer, error) {
	if name == "-" {
		return c.Stdout, nil
	}
	return c.Create(name)
}
