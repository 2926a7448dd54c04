//go:build linux

package server_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"
)

const s = " /v1/sessions/s"

type exchange struct {
	request, body string
	status        int
	part          string
}

func (r replica) play(exchanges []exchange) {
	r.t.Helper()
	for _, e := range exchanges {
		r.want(e.status, e.part, e.request, e.body)
	}
}

func TestSessions(t *testing.T) {
	serve(t, "--root", directory(t, "a.txt", "old\n"), "--limit", "output=1000").play([]exchange{
		{"POST" + s + "/run", script("true"), 404, "session s: not found"},
		{"POST /v1/sessions", `{"name":"s"}`, 201, `"snapshot":"1"`},
		{"POST /v1/sessions", `{"name":"s"}`, 409, "already exists"},
		{"POST /v1/sessions", `{"name":"../s"}`, 400, "letters, digits"},
		{"POST /v1/sessions", "", 201, `"name":"`},
		{"POST" + s + "/run", `{"script":"x=1; cat >a.txt","stdin":"new\n"}`, 200, `"snapshot":"2"`},
		{"POST" + s + "/snapshots", `{"label":"good"}`, 201, `"label":"good"`},
		{"POST" + s + "/snapshots", `{"label":"12"}`, 400, "bad label"},
		{"POST" + s + "/run", script(`x=2; printf '\xff'; frob`), 200, `"exitCode":127,"stdoutBase64":"/w=="`},
		{"POST" + s + "/forks", `{"name":"f","snapshot":"good"}`, 201, `"name":"f"`},
		{"GET /v1/sessions/f", "", 200, `"x":{"value":"1"}`},
		{"GET" + s, "", 200, `"x":{"value":"2"}`},
		{"POST" + s + "/restore", `{"snapshot":"nope"}`, 404, "nope"},
		{"POST" + s + "/restore", `{"snapshot":"good"}`, 200, `"snapshot":"2"`},
		{"GET" + s + "/snapshots", "", 200, `"head":"2"`},
		{"GET" + s + "/diff", "", 200, `"changes":[{"path":"a.txt","kind":"modified"}]`},
		{"GET" + s + "/diff", "", 200, `-old\n+new\n`},
		{"POST" + s + "/speculate", `{"scripts":["x=a; false","x=b; false"]}`, 200, `],"snapshot":"2"}`},
		{"POST" + s + "/speculate", `{"scripts":["x=c"],"keep_none":true}`, 200, `],"snapshot":"2"}`},
		{"POST" + s + "/speculate", `{"scripts":[]}`, 400, "want 1 to 8"},
		{"POST" + s + "/run", script("echo $x; yes"), 200, `"stdout":"1\ny\n`},
		{"POST" + s + "/run", script("yes"), 200, `"exitCode":126,"truncated":true,"limit":"output"`},
		{"DELETE" + s, "", 204, ""},
		{"DELETE" + s, "", 404, "not found"},
		{"GET /v1/sessions", "", 200, `"name":"f"`},
	})
}

func TestSpeculationOutlastsTheLog(t *testing.T) {
	r := serve(t)
	r.create("s")
	r.run("s", "x=base")
	for range 15 {
		r.want(200, `"exitCode":1`, "POST"+s+"/speculate", encode(fields{"scripts": strings.Split(strings.Repeat(",x=lost; false", 8)[1:], ",")}))
	}
	if got := r.run("s", "echo $x"); got != "base\n" {
		t.Errorf("got %q", got)
	}
}

func TestFiles(t *testing.T) {
	r := serve(t, "--memory", "8MiB", "--max-shown", "1KiB")
	r.create("s")
	r.run("s", `printf 'a\r\nb\r\nb\r\n' >dos; mkfifo pipe; printf %2000s >wide; printf aaa >triple`)
	read := func(arguments fields) string { return toolCall("read_file", arguments) }
	r.play([]exchange{
		{"PUT" + s + "/file?path=d/e/%3Cb%3E%0A", "\x00\xff<script>", 200, `"bytes":10`},
		{"GET" + s + "/file?path=d/e/%3Cb%3E%0A", "", 200, "\x00\xff<script>"},
		{"GET" + s + "/files?path=d&depth=2", "", 200, `[{"path":"e","type":"directory"},{"path":"e/<b>\n","type":"file","size":10}]`},
		{"GET" + s + "/files?path=d", "", 200, `[{"path":"e","type":"directory"}]`},
		{"PUT" + s + "/file?path=empty", "", 200, `"bytes":0`},
		{"GET" + s + "/file?path=empty", "", 200, ""},
		{"GET" + s + "/file?path=nope", "", 404, "No such file"},
		{"GET" + s + "/file?path=d", "", 422, "Is a directory"},
		{"GET" + s + "/file?path=pipe", "", 422, "not a regular file"},
		{"PUT" + s + "/file?path=pipe", "x", 422, "not a regular file"},
		{"GET" + s + "/file?path=/dev/zero", "", 422, "not a regular file"},
		{"PUT" + s + "/file?path=dos", strings.Repeat("x", 9<<20), 422, "memory limit"},
		{"POST" + s + "/edit", `{"path":"dos","old_string":"b","new_string":"c"}`, 422, "more than once"},
		{"POST" + s + "/edit", `{"path":"triple","old_string":"aa","new_string":"c"}`, 422, "more than once"},
		{"POST" + s + "/edit", `{"path":"dos","old_string":"z","new_string":""}`, 422, "does not hold"},
		{"POST" + s + "/edit", `{"path":"dos","old_string":"b\n","new_string":"c\nd\n","replace_all":true}`, 200, `"replacements":2`},
		{"GET" + s + "/file?path=dos", "", 200, "a\r\nc\r\nd\r\nc\r\nd\r\n"},
		{"POST" + s + "/edit", encode(fields{"path": "wide", "old_string": " ", "new_string": strings.Repeat("x", 1<<20), "replace_all": true}), 422, "memory limit"},
		{"POST /mcp?session=s", read(fields{"path": "wide"}), 200, `"lineCut":true`},
		{"POST /mcp?session=s", read(fields{"path": "dos", "offset": 9}), 200, "fewer than 9 lines"},
		{"POST /mcp?session=s", toolCall("list_files", fields{"path": "/usr/bin"}), 200, `"truncated":true`},
	})
}

func TestLongOutputsDoNotFillTheSandbox(t *testing.T) {
	r := serve(t, "--memory", "4MiB")
	for range 12 {
		r.want(200, "all of it is in /tmp/whelk-output/", "POST /mcp?session=s", toolCall("run_bash", fields{"script": "seq 20000"}))
	}
	r.want(200, "could not be kept", "POST /mcp?session=s", toolCall("run_bash", fields{"script": "seq 900000"}))
	if got := r.run("s", "ls /tmp/whelk-output | sort -n | xargs"); got != "6.stdout 7.stdout 8.stdout 9.stdout 10.stdout 11.stdout 12.stdout\n" {
		t.Errorf("got %q", got)
	}
}

func TestBadInput(t *testing.T) {
	r := serve(t, "--max-body", "1KiB")
	r.create("s")
	r.play([]exchange{
		{"POST" + s + "/run", `{`, 400, "bad input"},
		{"POST" + s + "/run", `{"script":1}`, 400, "bad input"},
		{"POST" + s + "/run", `{"script":null}`, 400, "is missing"},
		{"POST" + s + "/run", `{"script":"true","root":"/"}`, 400, `unknown field \"root\"`},
		{"POST" + s + "/run", "{\"script\":\"echo \xe9\"}", 400, "not UTF-8"},
		{"POST" + s + "/run", "\uFEFF{\"script\":\"echo ok\"}\r\n", 200, `"ok\n"`},
		{"POST" + s + "/run", script(strings.Repeat(":", 2000)), 413, "--max-body"},
		{"POST /mcp", toolCall("run_bash", fields{"script": strings.Repeat(":", 2000)}), 413, "--max-body"},
		{"POST /mcp", "[" + toolCall("diff", nil) + "]", 400, "one message"},
		{"POST /mcp?session=a/b", toolCall("diff", nil), 400, "letters, digits"},
		{"GET" + s + "/file", "", 400, "is missing"},
		{"GET" + s + "/file?path=a&path=b", "", 400, "must come once"},
		{"GET" + s + "/files?depth=many", "", 400, "bad input"},
	})
}

func TestStreamedRun(t *testing.T) {
	r := serve(t, "--timeout", "1s")
	r.create("s")
	rest, _ := r.hold("s", `echo first; printf '\xe2'; printf '\x9c\x93'; printf '\xff\xe2' >&2; sleep 60`)
	got, status := map[string]string{}, 0
	for line := range strings.Lines(rest()) {
		var event struct {
			Stream, Data, DataBase64 string
			Result                   struct{ ExitCode int }
		}
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			t.Fatal(err)
		} else if event.DataBase64 != "" && event.Stream == "stderr" {
			event.Data = string(must(base64.StdEncoding.DecodeString(event.DataBase64)))
		}
		got[event.Stream] += event.Data
		status = event.Result.ExitCode
	}
	if got["stdout"] != "✓" || !strings.HasPrefix(got["stderr"], "\xff\xe2whelk: timeout limit") || status != 124 {
		t.Errorf("got %q and %d", got, status)
	}
}

var update = flag.Bool("update", false, "rewrite docs/openapi.json")

func TestOpenAPI(t *testing.T) {
	const file = "../../docs/openapi.json"
	r := serve(t)
	var served bytes.Buffer
	if err := json.Indent(&served, []byte(r.want(200, `"openapi":"3.1.0"`, "GET /openapi.json", "")), "", " "); err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile(file, served.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	shipped := must(os.ReadFile(file))
	if !bytes.Equal(shipped, served.Bytes()) {
		t.Error("docs/openapi.json is out of date; run: go test ./internal/server -run OpenAPI -update")
	}
	var spec struct{ Paths map[string]fields }
	if err := json.Unmarshal(shipped, &spec); err != nil || len(spec.Paths) == 0 {
		t.Fatal("no paths: ", err)
	}
	manual := string(must(os.ReadFile("../../docs/serve.md")))
	for path, operations := range spec.Paths {
		for method := range operations {
			route := strings.ToUpper(method) + " " + path
			r.try(strings.Replace(route, "{session}", "s", 1), "")
			r.eventually(`whelk_http_requests_total{route="`+route+`"`, "GET /metrics")
			if short := strings.Replace(route, "/v1/sessions/{session}/", "…/", 1); !regexp.MustCompile("`" + regexp.QuoteMeta(short) + "[`?]").MatchString(manual) {
				t.Errorf("docs/serve.md lacks %s", short)
			}
		}
	}
}
