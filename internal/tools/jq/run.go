package jq

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/tools/jq/eval"
	"github.com/whelk-sh/whelk/internal/tools/jq/value"
)

const version = "1.8.2"

const (
	statusFalse    = 1
	statusUsage    = 2
	statusCompile  = 3
	statusNoOutput = 4
	statusError    = 5
)

// job is one run of jq.
type job struct {
	*tool.Call
	options
	heap    *value.Heap
	machine *eval.Machine
	input   reader
	encoder value.Encoder
	// verdict is the status that --exit-status would give.
	verdict int
}

// Mark implements [value.Root].
func (j *job) Mark(c *value.Census) {
	c.Add(j.named, j.positional, j.input.all)
	if j.input.decoder != nil {
		j.input.decoder.Mark(c)
	}
}

func run(c *tool.Call) error {
	h := value.NewHeap(&c.Account)
	j := &job{Call: c, heap: h, encoder: value.Encoder{Pretty: true, Indent: "  "}, verdict: statusNoOutput}
	h.AddRoot(j)
	j.input.job, j.named, j.positional = j, h.NewObject(0), h.NewArray(0)
	j.machine = eval.NewMachine(c, h, &j.input)
	j.machine.OnOutput(j.print)
	if err := j.parse(c.Args); err != nil {
		return err
	}
	if j.files == nil {
		j.files = []string{"-"}
	}
	j.chooseColors()
	if err := j.compile(); err != nil {
		return err
	}
	status, err := j.process()
	if c.Status = status; j.input.unreadable {
		c.Status = statusUsage
	}
	return err
}

func (j *job) warnf(format string, args ...any) {
	j.machine.Complain(value.String("jq: " + fmt.Sprintf(format, args...) + "\n"))
}

func (j *job) compile() error {
	source, origin := j.filter, j.Dir
	switch {
	case !j.hasFilter && (j.fromFile || j.FD(0).IsTerminal() && j.FD(1).IsTerminal()):
		return j.usagef("no filter given")
	case !j.hasFilter:
		source = "."
	case j.fromFile:
		text, err := j.machine.ReadData(j.filter, true)
		if err != nil {
			return err
		}
		source, origin = text.Text(), path.Dir(j.Abs(j.filter))
	}
	arguments := j.heap.Object(value.NewKeys("positional", "named"), j.positional, j.named)
	faults := j.machine.Load(source, origin, j.heap.Set(j.named, "ARGS", arguments))
	for _, fault := range faults {
		j.warnf("error: %v", fault)
	}
	switch len(faults) {
	case 0:
		return nil
	case 1:
		return j.Fatalf(statusCompile, "1 compile error")
	}
	return j.Fatalf(statusCompile, "%d compile errors", len(faults))
}

// process runs the filter on every input. As in jq, only an error in the last
// one shows in the status.
func (j *job) process() (status int, err error) {
	for more := true; more; more = !j.nullInput {
		in := value.Null()
		if !j.nullInput {
			if in, err = j.input.Next(); err != nil && j.seq {
				j.warnf("ignoring parse error: %v", err)
				continue
			} else if err != nil {
				j.warnf("parse error: %v", err)
				return statusError, nil
			} else if !in.Present() {
				break
			}
		}
		if status, err = 0, j.machine.Run(in); err == nil {
			continue
		}
		if halt, ok := errors.AsType[*eval.Halt](err); ok {
			return j.halt(halt), nil
		}
		failure, ok := errors.AsType[*eval.Error](err)
		if !ok {
			return 0, err
		}
		status = statusError
		j.report(failure.Value)
	}
	if status == 0 && j.exitStatus {
		status = j.verdict
	}
	return status, nil
}

func (j *job) halt(halt *eval.Halt) (status int) {
	switch message := halt.Message; {
	case message.IsString():
		j.machine.Complain(message)
	case message.Present() && !message.IsNull():
		j.machine.Complain(message, value.String("\n"))
	}
	return halt.Status & 0xFF
}

func (j *job) report(message value.Value) {
	where := "<unknown>"
	if name, line := j.input.Position(); name.IsString() {
		where = fmt.Sprintf("%s:%d", name.Text(), line)
	}
	if where += ")"; !message.IsString() {
		where += " (not a string)"
	}
	j.machine.Complain(value.String("jq: error (at "+where+": "), message, value.String("\n"))
}

func (j *job) print(v value.Value) (err error) {
	out := j.Stdout
	switch raw := v.IsString() && (j.raw || j.joined || j.nul); {
	case raw && j.encoder.ASCII:
		err = (&value.Encoder{ASCII: true}).Encode(j.heap, out, v)
	case raw && j.nul && strings.Contains(v.Text(), "\x00"):
		return j.machine.Failf("Cannot dump a string containing NUL with --raw-output0 option")
	case raw:
		_, err = out.Write(tool.Bytes(v.Text()))
	default:
		if j.seq {
			out.PutByte(value.RecordSeparator)
		}
		err = j.encoder.Encode(j.heap, out, v)
	}
	if j.verdict = statusFalse; v.Truthy() {
		j.verdict = 0
	}
	if j.nul {
		out.PutByte(0)
	} else if !j.joined {
		out.PutByte('\n')
	}
	if j.unbuffered || out.File().IsTerminal() {
		return out.Flush()
	}
	return err
}

func (j *job) chooseColors() {
	palette := value.Palette{"0;90", "0;39", "0;39", "0;39", "0;32", "1;39", "1;39", "1;34"}
	if custom := j.Getenv("JQ_COLORS"); custom != "" {
		colors := strings.SplitN(strings.TrimSuffix(custom, ":"), ":", len(palette)+1)
		if colors = colors[:min(len(colors), len(palette))]; strings.Trim(strings.Join(colors, ""), "0123456789;") == "" {
			copy(palette[:], colors)
		} else {
			j.Stderrf("Failed to set $JQ_COLORS\n")
		}
	}
	if !j.monochrome && (j.color || j.FD(1).IsTerminal() && j.Getenv("NO_COLOR") == "") {
		j.encoder.Colors = new(palette)
	}
}
