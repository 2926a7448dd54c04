// Package policy is the one place that decides what a script may do: which
// commands, paths and URLs, and what is redacted from its output.
//
// [Parse] reads a policy file into [Rules], and [Rules.Compile] makes the
// [Policy] that answers. Every "no" is a [Refusal] that names its rule and what
// would allow it. An empty list restricts no command or path, and grants no URL
// or host variable.
package policy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Rules is a policy as people write it. docs/policy.md describes each field.
type Rules struct {
	AllowedCommands         []string `json:"allowed_commands,omitempty"`
	BlockedCommands         []string `json:"blocked_commands,omitempty"`
	AllowedCommandPatterns  []string `json:"allowed_command_patterns,omitempty"`
	BlockedArgPatterns      []string `json:"blocked_arg_patterns,omitempty"`
	CommandPatternMatchMode string   `json:"command_pattern_match_mode,omitempty"`
	RequireCommandPolicy    bool     `json:"require_command_policy,omitempty"`

	AllowedPaths      []string `json:"allowed_paths,omitempty"`
	BlockedPaths      []string `json:"blocked_paths,omitempty"`
	ReadOnlyPaths     []string `json:"read_only_paths,omitempty"`
	PathPolicyMode    string   `json:"path_policy_mode,omitempty"`
	PathPolicyProfile string   `json:"path_policy_profile,omitempty"`

	AllowedEnvVars []string `json:"allowed_env_vars,omitempty"`

	AllowedURLs        []string     `json:"allowed_urls,omitempty"`
	AllowedHTTPHosts   []string     `json:"allowed_http_hosts,omitempty"`
	BlockedHTTPHosts   []string     `json:"blocked_http_hosts,omitempty"`
	AllowedHTTPMethods []string     `json:"allowed_http_methods,omitempty"`
	Credentials        []Credential `json:"credentials,omitempty"`

	RedactOutputPatterns []string `json:"redact_output_patterns,omitempty"`
	RedactCommonSecrets  bool     `json:"redact_common_secrets,omitempty"`
	RedactionAuditMode   bool     `json:"redaction_audit_mode,omitempty"`

	// secretInFile is set if the file that held the rules spells out a credential, for any stage.
	secretInFile bool
}

// Credential is a header that the host adds to requests to one origin, out of the script's sight.
type Credential struct {
	Origin string `json:"origin"`
	Header string `json:"header"`
	// Value is the header's value. If Env is set, that host variable's value follows it.
	Value string `json:"value,omitempty"`
	Env   string `json:"env,omitempty"`
}

// file is a whole policy file.
type file struct {
	Rules
	Schema   string          `json:"$schema"`
	Overlays json.RawMessage `json:"policy_stage_overlays"`
}

// MaxFileSize is the largest policy file.
const MaxFileSize = 1 << 20

var stages = []string{"local", "ci", "release"}

// Parse reads a policy file, and applies its overlay for the stage, if that is not "".
func Parse(r io.Reader, stage string) (Rules, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxFileSize+1))
	if err != nil {
		return Rules{}, err
	} else if len(data) > MaxFileSize {
		return Rules{}, fmt.Errorf("a policy cannot be larger than %d bytes", MaxFileSize)
	}
	if stage != "" && !slices.Contains(stages, stage) {
		return Rules{}, fmt.Errorf("unknown stage %q; want local, ci or release", stage)
	}
	var f file
	if err := decode(data, &f); err != nil {
		return Rules{}, err
	}
	f.secretInFile = f.spellsOutCredential()
	if f.Overlays != nil {
		if err := f.applyOverlay(stage); err != nil {
			return Rules{}, err
		}
	}
	if err := f.applyPathProfile(); err != nil {
		return Rules{}, err
	}
	return f.Rules, f.checkRequirements(stage)
}

// applyOverlay checks every overlay, and lets the fields of the stage's replace the file's.
func (f *file) applyOverlay(stage string) error {
	if f.Overlays[0] != '{' {
		return errors.New("policy_stage_overlays: want an object")
	}
	names, values := members(f.Overlays)
	for i, name := range names {
		if !slices.Contains(stages, name) {
			return fmt.Errorf("policy_stage_overlays: unknown stage %q; want local, ci or release", name)
		} else if slices.Contains(names[:i], name) {
			return fmt.Errorf("policy_stage_overlays: stage %q is given twice", name)
		}
		var overlay Rules
		if err := decode(values[i], &overlay); err != nil {
			return fmt.Errorf("policy_stage_overlays.%s: %w", name, err)
		}
		f.secretInFile = f.secretInFile || overlay.spellsOutCredential()
		if name == stage {
			if overlay.Credentials != nil {
				f.Credentials = nil // or the decoder would mix the old entries' fields into the new
			}
			_ = json.Unmarshal(values[i], &f.Rules) // it has been checked
		}
	}
	return nil
}

func (r *Rules) spellsOutCredential() bool {
	return slices.ContainsFunc(r.Credentials, func(c Credential) bool { return c.Env == "" })
}

// members returns the names and values of a valid JSON object, repeats included.
func members(object []byte) (names []string, values []json.RawMessage) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	for open, err := decoder.Token(); open == json.Delim('{') && err == nil && decoder.More(); {
		token, _ := decoder.Token() // the text has been checked
		name, _ := token.(string)
		var value json.RawMessage
		err = decoder.Decode(&value)
		names, values = append(names, name), append(values, value)
	}
	return names, values
}

// decode is strict, since a rule that is silently dropped is a hole.
func decode(data []byte, into any) error {
	line := func(offset int64) int { return 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n")) }
	var fields map[string]json.RawMessage
	err := json.Unmarshal(data, &fields)
	if syntaxErr, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: not valid JSON: %w", line(syntaxErr.Offset), err)
	} else if err != nil || fields == nil {
		return errors.New("a policy must be a JSON object")
	}
	if err := checkNames(data, into); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(into)
	if typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		want := map[reflect.Kind]string{reflect.Slice: "a list", reflect.String: "a string", reflect.Bool: "true or false"}[typeErr.Type.Kind()]
		if want == "" {
			want = "an object"
		}
		return fmt.Errorf("%s: want %s, not a JSON %s", strings.TrimPrefix(typeErr.Field, "Rules."), want, typeErr.Value)
	}
	return err
}

// checkNames refuses a field of a valid JSON object that is unknown or given twice.
func checkNames(data []byte, into any) error {
	var known []string
	for _, field := range reflect.VisibleFields(reflect.TypeOf(into).Elem()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			known = append(known, name)
		}
	}
	names, _ := members(data)
	for i, name := range names {
		if !slices.Contains(known, name) {
			nearest := slices.MinFunc(known, func(a, b string) int { return distance(a, name) - distance(b, name) })
			return fmt.Errorf("unknown field %q; the nearest is %q", name, nearest)
		} else if slices.Contains(names[:i], name) {
			return fmt.Errorf("field %q is given twice", name)
		}
	}
	return nil
}

// distance counts the pairs of letters that one name has and the other lacks.
func distance(a, b string) (missing int) {
	for range 2 {
		for i := 0; i+2 <= len(a); i++ {
			if !strings.Contains(b, a[i:i+2]) {
				missing++
			}
		}
		a, b = b, a
	}
	return missing
}

func (r *Rules) applyPathProfile() error {
	var paths string
	switch r.PathPolicyProfile {
	case "", "open":
		return nil
	case "ci-restricted":
		paths = "README.md docs examples schema src tests main.kujo kujo.toml kennel.toml"
	case "release-deny-default":
		paths = "eval_results snapshots examples/fixtures schema docs/release-signoff.md"
	default:
		return fmt.Errorf("path_policy_profile: unknown profile %q; want open, ci-restricted or release-deny-default", r.PathPolicyProfile)
	}
	if len(r.AllowedPaths) == 0 {
		r.AllowedPaths = strings.Fields(paths)
	}
	r.PathPolicyProfile = ""
	return nil
}

// checkRequirements makes sure that a policy for a gate restricts what it says it must.
func (r *Rules) checkRequirements(stage string) error {
	switch gate := stage == "ci" || stage == "release"; {
	case gate && r.RequireCommandPolicy && len(r.AllowedCommands)+len(r.AllowedCommandPatterns) == 0:
		return fmt.Errorf("require_command_policy: stage %s needs allowed_commands or allowed_command_patterns", stage)
	case gate && r.PathPolicyMode == "allowlist-required" && len(r.AllowedPaths) == 0:
		return fmt.Errorf("path_policy_mode: stage %s needs allowed_paths", stage)
	}
	return nil
}
