package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"

	"golang.org/x/term"

	"github.com/whelk-sh/whelk"
)

// converse runs the prompt. A breach ends only the command, not the conversation.
func (a *app) converse(ctx context.Context, sandbox *whelk.Sandbox, options []whelk.RunOption) (*whelk.Result, error) {
	signals, interrupts := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(signals, os.Interrupt)
	go func() {
		for range signals {
			a.print("\n")
			interrupts <- struct{}{}
		}
	}()
	editor := &lineEditor{keyboard: a.stdin, Writer: a.stderr}
	editor.terminal = term.NewTerminal(editor, "")
	options = append(options, whelk.Interactive(whelk.Prompt{ReadLine: editor.readLine, Interrupts: interrupts}))
	for {
		res, err := sandbox.Run(ctx, "", options...)
		if !errors.Is(err, whelk.ErrLimit) {
			return res, err
		}
		a.notef("%v", err)
	}
}

// lineEditor reads lines with history and editing. The history is kept in memory only.
type lineEditor struct {
	io.Writer
	keyboard  *os.File
	input     io.Reader
	terminal  *term.Terminal
	pending   string // keys to deliver before reading more
	cancelled bool
}

var errCancelled = errors.New("line cancelled")

// Read passes keys on one at a time, so that those typed ahead are left for
// the command. It turns ^C, which the terminal package takes for the end of
// input, into the keys that clear and end the line.
func (e *lineEditor) Read(b []byte) (int, error) {
	const interrupt, clearAndEnter = 3, "\x05\x15\r"
	if e.pending == "" {
		if n, err := e.input.Read(b[:1]); n == 0 || b[0] != interrupt {
			return n, err
		}
		e.pending, e.cancelled = clearAndEnter, true
	}
	n := copy(b, e.pending)
	e.pending = e.pending[n:]
	return n, nil
}

func (e *lineEditor) readLine(prompt string, input io.Reader) (string, error) {
	fd := int(e.keyboard.Fd())
	state, err := term.MakeRaw(fd)
	if err != nil {
		return "", io.EOF
	}
	defer func() { _ = term.Restore(fd, state) }() // the terminal is gone if this fails
	if width, height, err := term.GetSize(fd); err == nil && width > 0 {
		_ = e.terminal.SetSize(width, height) // it only repaints
	}
	last := strings.LastIndexByte(prompt, '\n') + 1
	_, _ = io.WriteString(e, strings.ReplaceAll(prompt[:last], "\n", "\r\n")) // ReadLine meets the same error
	e.terminal.SetPrompt(prompt[last:])
	e.input, e.cancelled = input, false
	line, err := e.terminal.ReadLine()
	if e.cancelled {
		return "", errCancelled
	} else if err != nil {
		_, _ = io.WriteString(e, "\r\n")
		return "", io.EOF
	}
	return line, nil
}
