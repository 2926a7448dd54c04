package web_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

const digits = "0123456789\n"

var curlCases = []shelltest.Case{
	{Name: "get", Script: `curl -s $U/f ${U#http://}`, Stdout: digits + digits},
	{Name: "head as sent", Script: `curl -si "$U/raw?text=HTTP/1.1+200+Fine%0d%0az-b:+1%0d%0aA:+2%0d%0a%0d%0ax"`, Stdout: "HTTP/1.1 200 Fine\r\nz-b: 1\r\nA: 2\r\n\r\nx"},
	{Name: "head only", Script: `curl -sI $U/f | grep -a -e ^HTTP -e Length -e ^0`, Stdout: "HTTP/1.1 200 OK\r\nContent-Length: 11\r\n"},
	{Name: "dump header", Script: `curl -sLD h -o f "$U/redirect/302?to=/f"; grep HTTP h; cat f`, Stdout: "HTTP/1.1 302 Found\r\nHTTP/1.1 200 OK\r\n" + digits},
	{Name: "headers", Script: `curl -s -H 'Accept:' -H 'X: 1' -H 'x: 2' -A me -e r -u a:b "$U/echo?show=Accept&show=X&show=User-Agent&show=Referer&show=Authorization" | tail -n+2`,
		Stdout: "Accept=\nX=1|2\nUser-Agent=me\nReferer=r\nAuthorization=Basic YTpi\n"},
	{Name: "headers from a file", Script: `printf 'X: 1\r\nY: 2\r\n' >h; curl -s -H @h "$U/echo?show=Y"`, Stdout: "GET /echo?show=Y\nY=2\n"},
	{Name: "data", Script: `printf 'x\ny\n' >f; curl -s -d a=1 -d @f --data-binary @f --data-raw @f --data-urlencode 'q=a b&*' "$U/echo?show=Content-Type"`,
		Stdout: "POST /echo?show=Content-Type\nContent-Type=application/x-www-form-urlencoded\na=1&xy&x\ny\n&@f&q=a+b%26%2A"},
	{Name: "empty data", Script: `curl -s -d '' $U/echo`, Stdout: "POST /echo\n"},
	{Name: "data in the query", Script: `curl -sG -d a=1 --data-urlencode 'b=c d*' "$U/echo?z"`, Stdout: "GET /echo?z&a=1&b=c+d%2a\n"},
	{Name: "json", Script: `echo '{}' | curl -s -X DELETE --json @- "$U/echo?show=Accept"`, Stdout: "DELETE /echo?show=Accept\nAccept=application/json\n{}\n"},
	{Name: "form", Script: `echo hi >a.txt; curl -s -F k=v -F f=@a.txt -F 'g=@a.txt;type=x/y;filename=n' $U/echo | tr -d '\r'`,
		Stdout: "POST /echo\nBOUNDARY\nContent-Disposition: form-data; name=\"k\"\n\nv\n" +
			"BOUNDARY\nContent-Disposition: form-data; name=\"f\"; filename=\"a.txt\"\nContent-Type: text/plain\n\nhi\n\n" +
			"BOUNDARY\nContent-Disposition: form-data; name=\"g\"; filename=\"n\"\nContent-Type: x/y\n\nhi\n\nBOUNDARY--\n"},
	{Name: "upload", Script: `echo hi >'a b'; curl -s -T 'a b' $U/echo/`, Stdout: "PUT /echo/a%20b\nhi\n"},
	{Name: "path", Script: `curl -s "$U/x/../echo/a%2Fb?q=%20#frag"`, Stdout: "GET /echo/a%2Fb?q=%20\n"},
	{Name: "globs", Script: `curl -s "$U/echo/{a,b}[08-10:2]" -o '#2#1'; cat 08a 10b; ls; curl -sg "$U/echo?a[0]"`, Stdout: "GET /echo/a08\nGET /echo/b10\n08a\n08b\n10a\n10b\nGET /echo?a[0]\n"},
	{Name: "bad glob", Script: `curl -s "$U/[z]"`, Status: 3},
	{Name: "redirect methods", Script: `for c in 301 303 307; do curl -sL -d x "$U/redirect/$c?to=/echo"; done`, Stdout: "GET /echo\nGET /echo\nPOST /echo\nx"},
	{Name: "password stays home", Script: `curl -sL -u a:b -H 'Cookie: c=1' "$U/redirect/302?to=$V/echo?show=Authorization%26show=Cookie" | tail -n+2`, Stdout: "Authorization=\nCookie=\n"},
	{Name: "too many redirects", Script: `curl -sSL --max-redirs 2 -w '%{num_redirects}' $U/loop`, Stdout: "2", Stderr: "curl: (47) Maximum (2) redirects followed\n", Status: 47},
	{Name: "fail", Script: `echo old >f; curl -fsS -o f $U/status/404; echo $?; cat f; curl -s --fail-with-body $U/status/500`,
		Stdout: "22\nold\nbody\n", Stderr: "curl: (22) The requested URL returned error: 404\n", Status: 22},
	{Name: "the last URL decides", Script: `curl -fs $U/status/404 $U/f; echo $?; curl -fs --fail-early $U/status/404 $U/f`, Stdout: digits + "0\n", Status: 22},
	{Name: "write-out", Script: `curl -so /dev/null -w '%{http_code} %{size_download} %{content_type} %{method} %header{accept-ranges}\t100%% %{exitcode}%{onerror}no' $U/f`, Stdout: "200 11 text/plain GET bytes\t100% 0"},
	{Name: "write-out urls", Script: `curl -s -w '%{redirect_url} %{url_effective}' "$U/redirect/301?to=/f" | sed "s|$U||g"`, Stdout: "/f /redirect/301?to=/f"},
	{Name: "write-out json", Script: `curl -so f -w '%{json}' $U/f | grep -o '"http_code":[0-9]*'`, Stdout: "\"http_code\":200\n"},
	{Name: "file names", Script: `curl -s --create-dirs --output-dir d -RO "$U/a/b.txt?q"; curl -sOJ $U/named; ls . d; stat -c %Y d/*; curl -sOJ $U/named`,
		Stdout: ".:\nd\nreport.csv\n\nd:\nb.txt\n1700000000\n", Status: 23},
	{Name: "range and resume", Script: `curl -s -r 0-3 -o f $U/f; cat f; curl -s -C - -o f $U/f; cat f`, Stdout: "0123" + digits},
	{Name: "compressed", Script: `curl -s --compressed $U/gzip $U/deflate; curl -s $U/gzip | gunzip`, Stdout: "squeezed\nsqueezed\nsqueezed\n"},
	{Name: "cookies", Script: `curl -sL -c jar $U/login; tail -n1 jar; curl -s -b jar -b x=1 "$U/echo?show=Cookie"`,
		Stdout: "GET /echo?show=Cookie\nCookie=id=7\n127.0.0.1\tFALSE\t/\tFALSE\t0\tid\t7\nGET /echo?show=Cookie\nCookie=id=7; x=1\n"},
	{Name: "short body", Script: `curl -sS $U/short`, Stdout: "half", Stderr: "curl: (18) transfer closed with 5 bytes remaining to read\n", Status: 18},
	{Name: "no reply", Script: `curl -sS -w '%{http_code}' $U/raw`, Stdout: "000", Stderr: "curl: (52) Empty reply from server\n", Status: 52},
	{Name: "timeout", Script: `curl -s -m 0.1 $U/slow`, Status: 28},
	{Name: "too large", Script: `curl -s --max-filesize 5 $U/f`, Status: 63},
	{Name: "cannot write", Script: `curl -sS -o no/f $U/f`, Stderr: "curl: (23) Failure writing output to destination\n", Status: 23},
	{Name: "retry", Script: `curl --no-progress-meter --retry 1 $U/status/503`, Stdout: "body\nbody\n", Stderr: "Warning: Problem : HTTP error. Will retry in 1 seconds. 1 retries left.\n"},
	{Name: "https only", Script: `curl -s --proto =https $U/f`, Status: 1},
	{Name: "malformed", Script: `curl -sS "$U/a b"`, Stderr: "curl: (3) URL using bad/illegal format or missing URL\n", Status: 3},
	{Name: "verbose", Script: `curl -sv $U/f 2>&1 | grep -e '^> [GU]' -e '^< HTTP' | cut -d/ -f1`, Stdout: "> GET \n> User-Agent: curl\n< HTTP\n"},
	{Name: "unsupported", Script: `curl -K f $U`, Stderr: "curl: --config is not supported in this sandbox\n", Status: 2, Differs: "curl has it"},
}

func TestCurl(t *testing.T)       { run(t, curlCases) }
func TestCurlInBash(t *testing.T) { confirm(t, curlCases) }
