package budget

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// Limit names one quantity that a budget caps.
type Limit uint8

// The limits. [Limit.Meaning] describes each.
const (
	Timeout Limit = iota
	Memory
	Output
	Descriptors
	Processes
	Commands
	LoopTurns
	CallDepth
	SourceDepth
	SubstitutionDepth
	NestingDepth
	StringSize
	ResponseSize
	ArrayLength
	BraceResults
	GlobOperations
	Globstars
	ScriptSize
	ScriptTokens
	NumLimits
)

const (
	mib      = 1 << 20
	megabyte = 1_000_000
)

var limitTable = [NumLimits]struct {
	name, meaning    string
	normal, hardened int64
}{
	Timeout:           {"timeout", "time for one run", int64(30 * time.Second), int64(30 * time.Second)},
	Memory:            {"memory", "bytes in variables, files, pipes and tools", 512 * mib, 512 * mib},
	Output:            {"output", "bytes of captured output", 16 * mib, 16 * mib},
	Descriptors:       {"descriptors", "open descriptors in one process", 1024, 1024},
	Processes:         {"processes", "live processes", 1024, 1024},
	Commands:          {"commands", "commands in one run", 0, 10_000},
	LoopTurns:         {"loop-turns", "turns of one shell, awk or sed loop", 0, 10_000},
	CallDepth:         {"call-depth", "nested function calls", 10_000, 100},
	SourceDepth:       {"source-depth", "nested source, eval and child shells", 1000, 100},
	SubstitutionDepth: {"substitution-depth", "nested command substitutions", 1000, 50},
	NestingDepth:      {"nesting-depth", "nested syntax or data", 1000, 200},
	StringSize:        {"string-size", "bytes in one string or here-document", 0, 10 * megabyte},
	ResponseSize:      {"response-size", "bytes in one HTTP response", 256 * mib, 10 * megabyte},
	ArrayLength:       {"array-length", "elements in one array", 0, 100_000},
	BraceResults:      {"brace-results", "words from one brace expansion", 0, 10_000},
	GlobOperations:    {"glob-operations", "directory entries that one glob examines", 0, 100_000},
	Globstars:         {"globstars", "** in one pattern", 0, 5},
	ScriptSize:        {"script-size", "bytes in one script", 0, megabyte},
	ScriptTokens:      {"script-tokens", "tokens in one script", 0, 100_000},
}

// String returns the name that users type.
func (l Limit) String() string { return limitTable[l].name }

// Meaning says what the limit counts.
func (l Limit) Meaning() string { return limitTable[l].meaning }

// Format writes a value of the limit the way users type it.
func (l Limit) Format(value int64) string {
	switch {
	case l == Timeout:
		return time.Duration(value).String()
	case l.InBytes() && value > 0 && value%mib == 0:
		return fmt.Sprintf("%dMiB", value/mib)
	}
	return fmt.Sprint(value)
}

// InBytes reports whether the limit is a size.
func (l Limit) InBytes() bool {
	return l == Memory || l == Output || l == StringSize || l == ResponseSize || l == ScriptSize
}

// Limits holds a value for each [Limit]. Zero lifts one.
type Limits [NumLimits]int64

// Default returns the profile that lets ordinary work finish.
func Default() (limits Limits) {
	for l := range limits {
		limits[l] = limitTable[l].normal
	}
	return limits
}

// Hardened returns the profile that also caps counts and sizes.
func Hardened() (limits Limits) {
	for l := range limits {
		limits[l] = limitTable[l].hardened
	}
	return limits
}

// ErrLimit matches every [Breach].
var ErrLimit = errors.New("limit exceeded")

// Breach is the error of a run that passed a limit.
type Breach struct {
	Limit Limit
	Value int64
	Line  int // of the script, if that is known
}

func (b *Breach) Error() string {
	flag := "--limit " + b.Limit.String() + "=N"
	if b.Limit == Timeout || b.Limit == Memory {
		flag = "--" + b.Limit.String()
	}
	where := ""
	if b.Line > 0 {
		where = fmt.Sprint(" at line ", b.Line)
	}
	return fmt.Sprintf("%s limit of %s exceeded%s; raise it with %s", b.Limit, b.Limit.Format(b.Value), where, flag)
}

// Is makes a breach match [ErrLimit].
func (b *Breach) Is(target error) bool { return target == ErrLimit }

// ParseLimit returns the limit of that name.
func ParseLimit(name string) (Limit, error) {
	var names []string
	for l := range NumLimits {
		if l.String() == name {
			return l, nil
		}
		names = append(names, l.String())
	}
	return 0, fmt.Errorf("unknown limit %q; the limits are %s", name, strings.Join(names, ", "))
}
