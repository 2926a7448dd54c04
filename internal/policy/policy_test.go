package policy

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var testHost = Host{LookupEnv: func(string) (string, bool) { return "", false }, Resolve: func(path string) string { return path }}

func load(text, stage string) (*Policy, error) {
	rules, err := Parse(strings.NewReader(text), stage)
	if err != nil {
		return nil, err
	}
	return rules.Compile(testHost)
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		`{"alowed_commands": []}`:                       `unknown field "alowed_commands"; the nearest is "allowed_commands"`,
		`{"Allowed_Commands": []}`:                      "unknown field",
		`{"blocked_paths": ["a"], "blocked_paths": []}`: "given twice",
		`{"allowed_paths": "src"}`:                      "allowed_paths: want a list",
		"{\n\"allowed_paths\": [],\n}":                  "line 3: not valid JSON",
		`[]`:                                            "must be a JSON object",
		`null`:                                          "must be a JSON object",
		`{} {}`:                                         "not valid JSON",
		`{"policy_stage_overlays": {"prod": {}}}`:                        `unknown stage "prod"`,
		`{"policy_stage_overlays": {"local": {"x": 1}}}`:                 "policy_stage_overlays.local: unknown field",
		`{"policy_stage_overlays": {"ci": {}, "ci": {}}}`:                "given twice",
		`{"policy_stage_overlays": ["ci"]}`:                              "want an object",
		`{"blocked_paths": ["*.pem"]}`:                                   "not a plain path",
		`{"blocked_paths": ["docs "]}`:                                   "ends with a blank",
		`{"blocked_commands": [" "]}`:                                    "empty",
		`{"command_pattern_match_mode": "regex"}`:                        "neither substring nor token",
		`{"redact_output_patterns": ["("]}`:                              "missing closing )",
		`{"allowed_urls": ["example.com"]}`:                              "not a URL",
		`{"allowed_http_hosts": ["https://example.com"]}`:                "not a host",
		`{"require_command_policy": true}`:                               "needs allowed_commands",
		`{"path_policy_mode": "allowlist-required"}`:                     "needs allowed_paths",
		`{"credentials": [{"origin": "https://a.test", "env": "NONE"}]}`: "NONE is not set",
	} {
		if _, err := load(text, "ci"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestOverlayReplacesLists(t *testing.T) {
	const text = "\ufeff{\"allowed_commands\": [\"a\", \"b\"],\r\n\"blocked_commands\": [\"x\"], \"policy_stage_overlays\": {\"ci\": {\"allowed_commands\": [\"c\"]}}}"
	for stage, want := range map[string][]string{"": {"a", "b"}, "local": {"a", "b"}, "ci": {"c"}} {
		rules, err := Parse(strings.NewReader(text), stage)
		if err != nil || !slices.Equal(rules.AllowedCommands, want) || len(rules.BlockedCommands) != 1 {
			t.Errorf("stage %q: got %+v, %v", stage, rules, err)
		}
	}
}

func TestOverlayCredentialInheritsNothing(t *testing.T) {
	rules, err := Parse(strings.NewReader(`{"credentials": [{"origin": "https://a.test", "header": "A", "env": "KEY_OF_A"}],
		"policy_stage_overlays": {"ci": {"credentials": [{"origin": "https://b.test", "header": "B", "value": "b"}]}}}`), "ci")
	if want := []Credential{{Origin: "https://b.test", Header: "B", Value: "b"}}; err != nil || !slices.Equal(rules.Credentials, want) {
		t.Errorf("got %+v, %v", rules.Credentials, err)
	}
}

func TestStreamMasksAcrossChunks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"key-123", "BEGIN\nx\nEND", "literal", "\n", " ", "key-", strings.Repeat(".", 30000), "token=" + strings.Repeat("t", 4*window) + " "}
	for _, patterns := range [][]string{{`key-\d+`, `token=\S+`}, {`(?s)BEGIN.{1,5}END`, `token=\S+`}} {
		redactor, err := newRedactor(patterns, []string{"literal"}, false)
		if err != nil {
			t.Fatal(err)
		}
		for range 4 {
			var text, got strings.Builder
			for range 12 {
				text.WriteString(pieces[random.IntN(len(pieces))])
			}
			stream := redactor.Stream(&got)
			for rest := text.String(); rest != ""; {
				n := min(len(rest), 1+random.IntN(1<<random.IntN(18)))
				_, _ = stream.Write([]byte(rest[:n])) // a builder cannot fail
				rest = rest[n:]
			}
			if want, masked := redactor.String(text.String()); stream.Flush() != nil || got.String() != want || stream.Masked != masked {
				t.Fatalf("%q: the stream gave %d bytes and %d masks, the whole text %d and %d", patterns, got.Len(), stream.Masked, len(want), masked)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"allowed_urls": ["https://a.test/x"], "allowed_http_hosts": ["*.b.test:80"], "redact_output_patterns": ["a+"]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if policy, err := load(text, "ci"); err == nil && policy == nil {
			t.Error("no policy and no error")
		}
	})
}
