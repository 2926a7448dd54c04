package find

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/walk"
)

// command is -exec, -execdir, -ok or -okdir.
type command struct {
	c           *tool.Call
	words       []string
	inDir, asks bool

	// The command line that "{} +" is gathering.
	pending []string
	size    int
	dir     string
}

func (p *parser) command(name string) (test, error) {
	p.hasAction = true
	cmd := &command{c: p.c, inDir: strings.HasSuffix(name, "dir"), asks: strings.HasPrefix(name, "-ok")}
	for i, arg := range p.args {
		gathers := arg == "+" && !cmd.asks && i > 0 && strings.Contains(p.args[i-1], "{}")
		if arg != ";" && !gathers {
			continue
		}
		cmd.words, p.args = p.args[:i:i], p.args[i+1:]
		switch {
		case i == 0:
			return nil, invalidArgument(name, arg)
		case !gathers:
			return cmd.runFor, nil
		case slices.ContainsFunc(cmd.words[:i-1], func(word string) bool { return strings.Contains(word, "{}") }):
			return nil, fmt.Errorf("Only one instance of {} is supported with %s ... +", name)
		case cmd.words[i-1] != "{}":
			quote := p.c.QuoteValue
			return nil, fmt.Errorf("In %s the %s must appear by itself, but you specified %s", quote(name+" ... {} +"), quote("{}"), quote(cmd.words[i-1]))
		}
		cmd.words = slices.Clip(cmd.words[:i-1])
		p.batches = append(p.batches, cmd)
		return cmd.gather, nil
	}
	return nil, fmt.Errorf("missing argument to `%s'", name)
}

// locate returns where the command runs, or "" for here, and what it calls the file.
func (cmd *command) locate(n *walk.Node) (dir, name string) {
	if !cmd.inDir {
		return "", n.Path
	}
	if dir, name = splitPath(n); name == "/" {
		return name, name
	}
	return dir, "./" + name
}

func (cmd *command) runFor(n *walk.Node) bool {
	c := cmd.c
	if cmd.asks {
		c.Stderrf("< %s ... %s > ? ", cmd.words[0], n.Path)
		if in := c.Stdin(); !in.Scan() || in.Line()[0]|0x20 != 'y' {
			return false
		}
	}
	dir, name := cmd.locate(n)
	size := substitutedSize(cmd.words, "{}", name)
	c.Must(size)
	defer c.Release(size)
	return cmd.run(dir, substitute(nil, cmd.words, "{}", name))
}

// substitutedSize returns the bytes of the arguments that substitute gives.
func substitutedSize(words []string, marker, value string) (size int) {
	for _, word := range words {
		size += len(word) + 1 + strings.Count(word, marker)*(len(value)-len(marker))
	}
	return size
}

func substitute(argv, words []string, marker, value string) []string {
	argv = slices.Grow(argv, len(words))
	for _, word := range words {
		argv = append(argv, strings.ReplaceAll(word, marker, value))
	}
	return argv
}

// argumentCost is the memory of an argument beside its bytes.
const argumentCost = 32

func (cmd *command) gather(n *walk.Node) bool {
	dir, name := cmd.locate(n)
	if dir != cmd.dir || cmd.size+len(name)+1 > commandSize {
		cmd.flush()
	}
	if cmd.pending == nil {
		cmd.pending, cmd.size, cmd.dir = cmd.words, substitutedSize(cmd.words, "{}", ""), dir
	}
	cmd.c.Must(len(name) + argumentCost)
	cmd.pending, cmd.size = append(cmd.pending, name), cmd.size+len(name)+1
	return true
}

func (cmd *command) flush() {
	if cmd.pending == nil {
		return
	}
	if !cmd.run(cmd.dir, cmd.pending) {
		cmd.c.Status = 1
	}
	for _, name := range cmd.pending[len(cmd.words):] {
		cmd.c.Release(len(name) + argumentCost)
	}
	cmd.pending = nil
}

func (cmd *command) run(dir string, argv []string) (succeeded bool) {
	c := cmd.c
	child := c.Fork()
	if cmd.asks {
		child.SetFD(0, proc.Null.Open())
	}
	var dirErr, err error
	status := child.Run(func() (status int) {
		if dir != "" {
			if dirErr = child.Chdir(dir); dirErr != nil {
				return 1
			}
		}
		status, err = child.Load(argv)
		return status
	})
	c.Check()
	if signal, killed := errors.AsType[proc.Signal](child.Err()); killed {
		c.Warnf("%s terminated by signal %d", c.QuoteValue(argv[0]), int(signal))
	} else if dirErr != nil {
		c.Failf("%s: %v", c.QuoteValue(dir), dirErr)
	} else if err != nil {
		c.Warnf("%s: %v", c.QuoteValue(argv[0]), err)
	}
	return status == 0
}
