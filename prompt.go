package whelk

import (
	"errors"
	"io"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/shell"
)

// Prompt is a person at a keyboard.
type Prompt struct {
	// ReadLine shows prompt and returns a line, without its newline, that it read
	// from input: the run's standard input, which the commands read too. It returns
	// [io.EOF] at the end; any other error drops the command being typed.
	ReadLine func(prompt string, input io.Reader) (string, error)
	// Interrupts stops the running command each time it yields.
	Interrupts <-chan struct{}
}

// Interactive makes the run a conversation in place of a script. It lasts until
// exit or the end of input, and the timeout applies to each command.
func Interactive(prompt Prompt) RunOption { return func(run *run) { run.prompt = &prompt } }

// attach connects the prompt to a run, and returns what disconnects it.
func (prompt *Prompt) attach(p *proc.Process, script *shell.Script) (detach func()) {
	input := proc.Stream{Process: p, File: p.FD(0)}
	script.Ask = func(text string) (line string, ok bool) {
		var err error
		p.Sys.Idle(func() { line, err = prompt.ReadLine(text, input) })
		if err != nil && !errors.Is(err, io.EOF) {
			p.Stop(proc.SIGINT)
		}
		return line + "\n", err == nil
	}
	over := make(chan struct{})
	go func() {
		for {
			select {
			case <-prompt.Interrupts:
				p.Stop(proc.SIGINT)
			case <-over:
				return
			}
		}
	}()
	return func() { close(over) }
}
