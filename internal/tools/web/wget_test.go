package web_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

// steady takes the times, speeds, ports and progress out of wget's messages.
const steady = ` 2>&1 | sed -E "/^ +0K|^$/d; s/[0-9]{4}-[0-9-]+ [0-9:]+/T/; s/ \(.*B.s\)//; s|${U#http://}|HOST|"`

var wgetCases = []shelltest.Case{
	{Name: "to standard output", Script: `wget -qO- $U/a $U/b`, Stdout: digits + digits},
	{Name: "file names", Script: `wget -q $U/ $U/a $U/a "$U/x/b%20c?q=1/2"; wget -q -nc $U/a; wget -qP d/e $U/a; ls . d/e; stat -c %Y a`,
		Stdout: ".:\na\na.1\nb c?q=1%2F2\nd\nindex.html\n\nd/e:\na\n1700000000\n"},
	{Name: "server's name", Script: `wget -q --content-disposition $U/named; ls`, Stdout: "report.csv\n"},
	{Name: "messages", Script: `wget $U/a` + steady, Stdout: "--T--  http://HOST/a\nConnecting to HOST... connected.\n" +
		"HTTP request sent, awaiting response... 200 OK\nLength: 11 [text/plain]\nSaving to: ‘a’\nT - ‘a’ saved [11/11]\n"},
	{Name: "brief messages", Script: `{ wget -nv $U/a; wget -nv $U/status/404; }` + steady,
		Stdout: "T URL:http://HOST/a [11/11] -> \"a\" [1]\nhttp://HOST/status/404:\nT ERROR 404: Not Found.\n"},
	{Name: "server error", Script: `wget -q $U/status/500 $U/a; echo $?; ls; wget -qO- --content-on-error $U/status/404`, Stdout: "8\na\nbody\n", Status: 8},
	{Name: "spider", Script: `wget -q --spider $U/a; echo $?; ls; wget -q --spider $U/status/404`, Stdout: "0\n", Status: 8},
	{Name: "server response", Script: `wget -qSO- "$U/raw?text=HTTP/1.1+200+OK%0d%0ab:+1%0d%0a%0d%0ax"`, Stdout: "x", Stderr: "  HTTP/1.1 200 OK\n  b: 1\n"},
	{Name: "post", Script: `wget -qO- --post-data a=1 --header 'X: y' "$U/echo?show=X"; echo b >f; wget -qO- --method put --body-file f $U/echo`, Stdout: "POST /echo?show=X\nX=y\na=1PUT /echo\nb\n"},
	{Name: "redirects", Script: `wget -qO- --post-data x "$U/redirect/302?to=/echo" "$U/redirect/307?to=/echo"; wget -q --max-redirect 2 $U/loop`, Stdout: "GET /echo\nPOST /echo\nx", Status: 8},
	{Name: "cookies", Script: `wget -qO- $U/login`, Stdout: "GET /echo?show=Cookie\nCookie=id=7\n"},
	{Name: "password", Script: `wget -qO- --user a --password b $U/private; wget -q $U/private`, Stdout: "inside\n", Status: 6},
	{Name: "continue", Script: `printf 012 >a; wget -qc $U/a; wget -qc $U/a; cat a*`, Stdout: digits},
	{Name: "continue without ranges", Script: `printf bo >200; wget -qc $U/status/200; cat 200`, Stdout: "body\n"},
	{Name: "list of URLs", Script: `printf '%s\r\n' $U/a $U/b | wget -qi -; ls`, Stdout: "a\nb\n"},
	{Name: "network failures", Script: `wget -qt1 $U/raw; echo $?; wget -qt1 -T 0.1 $U/slow; echo $?; wget -qt1 $U/short`, Stdout: "4\n4\n", Status: 4},
	{Name: "no URL", Script: `wget`, Status: 1, AnyStderr: true},
}

func TestWget(t *testing.T)       { run(t, wgetCases) }
func TestWgetInBash(t *testing.T) { confirm(t, wgetCases) }
