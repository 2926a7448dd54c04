package policy

import (
	"strconv"
	"strings"
	"sync"
	"time"
)

// Event is one line of the audit stream. Its text is redacted.
type Event struct {
	Time time.Time `json:"time"`
	// Kind is "command", "write", "request", "refusal" or "redaction".
	Kind string `json:"kind"`
	PID  int    `json:"pid,omitempty"`
	// Args and Dir describe a command.
	Args []string `json:"args,omitempty"`
	Dir  string   `json:"dir,omitempty"`
	// Op is the call that writes Path, such as "open" or "unlink", or a request's method.
	Op   string `json:"op,omitempty"`
	Path string `json:"path,omitempty"`
	URL  string `json:"url,omitempty"`
	// Refusal is set on a refusal.
	Refusal *Refusal `json:"refusal,omitempty"`
	// Masked counts the secrets taken out of a run's output.
	Masked int `json:"masked,omitempty"`
}

// Ledger is the policy of a sandbox and the record of its current run. It is
// safe for concurrent use.
type Ledger struct {
	*Policy
	// Audit, if set, gets every event, one at a time, before what it describes happens.
	Audit func(Event)

	mu       sync.Mutex
	refusals []Refusal
}

// Redact masks secrets in text that whelk reports about a run, and bounds its length.
func (p *Policy) Redact(text string) string {
	const maxLength = 4096
	redactor := &Redactor{common: true}
	if p != nil {
		redactor = p.audit
	}
	cut := len(text) > maxLength
	text, _ = redactor.String(text[:min(len(text), maxLength+window)])
	if cut {
		return text[:min(len(text), maxLength)] + "…"
	}
	return text
}

// Record sends an event to the audit stream.
func (l *Ledger) Record(e Event) {
	const maxArgs = 1000
	if l.Audit == nil {
		return
	}
	e.Time, e.Dir, e.Path, e.URL = time.Now().UTC(), l.Redact(e.Dir), l.Redact(e.Path), l.Redact(e.URL)
	args := make([]string, min(len(e.Args), maxArgs))
	for i := range args {
		if args[i] = l.Redact(e.Args[i]); i > 0 && introducesSecret(e.Args[i-1]) {
			args[i] = Mask
		}
	}
	if len(e.Args) > maxArgs {
		args = append(args, "… and "+strconv.Itoa(len(e.Args)-maxArgs)+" more")
	}
	e.Args = args
	l.mu.Lock()
	defer l.mu.Unlock()
	l.Audit(e)
}

func introducesSecret(arg string) bool {
	switch strings.ToLower(arg[:min(len(arg), 32)]) {
	case "bearer", "--password", "--secret", "--token", "--api-key", "--oauth2-bearer":
		return true
	}
	return false
}

// Refuse notes a refusal in the result and the audit stream, and returns it.
func (l *Ledger) Refuse(pid int, refusal *Refusal) *Refusal {
	const maxRefusals = 100
	words := strings.Split(l.Redact(refusal.Target), " ") // of a command
	for i := len(words) - 1; i > 0; i-- {
		if introducesSecret(words[i-1]) {
			words[i] = Mask
		}
	}
	clean := Refusal{refusal.Kind, strings.Join(words, " "), l.Redact(refusal.Rule), l.Redact(refusal.Allow)}
	l.Record(Event{Kind: "refusal", PID: pid, Refusal: &clean})
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, other := range l.refusals {
		if other == clean {
			return refusal
		}
	}
	if len(l.refusals) < maxRefusals {
		l.refusals = append(l.refusals, clean)
	}
	return refusal
}

// Refusals returns the distinct refusals since the last call. No run may be in progress.
func (l *Ledger) Refusals() []Refusal {
	refusals := l.refusals
	l.refusals = nil
	return refusals
}
