package cli_test

import "testing"

func TestInspect(t *testing.T) {
	t.Chdir(t.TempDir())
	const script = "xargs rm >made\ncurl \"$u\"\n"
	const want = "Commands:\n    1  xargs rm\n    1  (via xargs) rm …\n    2  curl $u\nRedirections:\n    1  > made\nURLs:\n    2  $u\n" +
		"Cannot be known without running it:\n    2  $u: the URL is made at run time\n"
	write(t, "s.sh", script)
	for _, args := range [][]string{{"inspect", "-c", script}, {"inspect", "s.sh"}, {"inspect"}} {
		if stdout, stderr, status := whelk(t, script, args...); stdout != want || status != 0 {
			t.Errorf("%q: got %q, %q, %d", args, stdout, stderr, status)
		}
	}
	if _, stderr, status := whelk(t, "fi", "inspect"); status != 2 || stderr != "whelk: line 1: syntax error near unexpected token `fi'\n" {
		t.Errorf("a syntax error: got %q, %d", stderr, status)
	}
}

func TestInspectEscapesWhatATerminalWouldHide(t *testing.T) {
	const script = "rm '\x1b[2K\r\u202e\u009b'"
	if stdout, _, _ := whelk(t, script, "inspect"); stdout != "Commands:\n    1  rm \\x1b[2K\\r\\u202e\\u009b\n" {
		t.Errorf("text: got %q", stdout)
	}
	const want = `{"commands":[{"line":1,"args":["rm","\u001b[2K\r\u202e\u009b"]}],"redirections":[],"urls":[],"unknown":[]}` + "\n"
	if stdout, _, _ := whelk(t, script, "inspect", "--json"); stdout != want {
		t.Errorf("JSON: got %q", stdout)
	}
}
