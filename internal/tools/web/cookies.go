package web

import (
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/network"
	"github.com/whelk-sh/whelk/internal/tool"
)

// jar holds cookies, and reads and writes them in Netscape's format. A Domain
// that starts with a dot covers subdomains. A nil jar keeps nothing.
type jar struct {
	call    *tool.Call
	cookies []network.Cookie
}

const httpOnlyMark = "#HttpOnly_"

// load reads a file. One that cannot be read is an empty jar, as on a first visit.
func (j *jar) load(name string) {
	data, _ := j.call.ReadFile(name)
	for line := range strings.Lines(tool.String(data)) {
		line, httpOnly := strings.CutPrefix(strings.TrimRight(line, "\r\n"), httpOnlyMark)
		f := strings.SplitN(line, "\t", 7)
		if len(f) < 7 || line[0] == '#' {
			continue
		}
		cookie := network.Cookie{Domain: strings.TrimPrefix(f[0], "."), Path: f[2], Secure: f[3] == "TRUE", Name: f[5], Value: f[6], HTTPOnly: httpOnly}
		if f[1] == "TRUE" {
			cookie.Domain = "." + cookie.Domain
		}
		if seconds, _ := strconv.ParseInt(f[4], 10, 64); seconds != 0 {
			cookie.Expires = time.Unix(seconds, 0)
		}
		j.add(cookie)
	}
}

func (j *jar) add(cookie network.Cookie) {
	const overhead = 256
	j.call.Check()
	j.cookies = slices.DeleteFunc(j.cookies, func(old network.Cookie) bool {
		return old.Name == cookie.Name && old.Domain == cookie.Domain && old.Path == cookie.Path
	})
	if cookie.Expires.IsZero() || cookie.Expires.After(j.call.Sys.Now()) {
		j.call.Must(overhead + len(cookie.Name) + len(cookie.Value) + len(cookie.Domain) + len(cookie.Path))
		for _, text := range []*string{&cookie.Name, &cookie.Value, &cookie.Domain, &cookie.Path} {
			*text = strings.Clone(*text) // let go of the head that it came in
		}
		j.cookies = append(j.cookies, cookie)
	}
}

func covers(domain, host string) bool {
	return host == domain || strings.HasPrefix(domain, ".") && strings.HasSuffix("."+host, domain)
}

// update takes the cookies that the answer to a request for u may set.
func (j *jar) update(u *url.URL, response *network.Response) {
	if j == nil {
		return
	}
	host := strings.ToLower(u.Hostname())
	_, notAddress := netip.ParseAddr(host)
	for _, cookie := range response.Cookies() {
		domain := strings.ToLower(strings.TrimPrefix(cookie.Domain, "."))
		if cookie.Domain = host; domain != "" && notAddress != nil && strings.Contains(domain, ".") {
			cookie.Domain = "." + domain
		} else if domain != "" && domain != host {
			continue
		}
		if dir := u.EscapedPath(); !strings.HasPrefix(cookie.Path, "/") {
			cookie.Path = dir[:strings.LastIndexByte(dir, '/')+1]
		}
		if covers(cookie.Domain, host) {
			j.add(cookie)
		}
	}
}

// cookiesFor returns the NAME=VALUE pairs to send to u.
func (j *jar) cookiesFor(u *url.URL) (pairs []string) {
	if j == nil {
		return nil
	}
	for _, cookie := range slices.Backward(j.cookies) {
		if covers(cookie.Domain, strings.ToLower(u.Hostname())) && (!cookie.Secure || u.Scheme == "https") &&
			strings.HasPrefix(u.EscapedPath()+"/", strings.TrimSuffix(cookie.Path, "/")+"/") {
			pairs = append(pairs, cookie.Name+"="+cookie.Value)
		}
	}
	return pairs
}

func (j *jar) save(name string) error {
	w, err := create(j.call, name)
	if err != nil {
		return err
	}
	w.WriteString("# Netscape HTTP Cookie File\n\n")
	flag := func(on bool) string { return strings.ToUpper(strconv.FormatBool(on)) }
	for _, c := range slices.Backward(j.cookies) {
		if c.HTTPOnly {
			w.WriteString(httpOnlyMark)
		}
		w.Printf("%s\t%s\t%s\t%s\t%d\t%s\t%s\n", c.Domain, flag(strings.HasPrefix(c.Domain, ".")), c.Path, flag(c.Secure), max(c.Expires.Unix(), 0), c.Name, c.Value)
	}
	return w.Close()
}
