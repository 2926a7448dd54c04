package shell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/proc"
)

func (sh *Shell) listSignals() int {
	var out []byte
	listed := 0
	for signal := proc.SIGHUP; signal <= proc.MaxSignal; signal++ {
		if signal.Name() != "" {
			listed++
			out = fmt.Appendf(out, "%2d) SIG%s\t", int(signal), signal.Name())
			if listed%5 == 0 {
				out[len(out)-1] = '\n'
			}
		}
	}
	return sh.write(append(out, '\n'))
}

func builtinKill(sh *Shell, args []string) (status int) {
	name := "TERM"
	for named := false; len(args) > 0 && strings.HasPrefix(args[0], "-") && !named; named = true {
		switch flag := args[0]; {
		case flag == "-l" || flag == "-L":
			return sh.nameSignals(args[1:])
		case flag == "--":
		case (flag == "-s" || flag == "-n") && len(args) == 1:
			return sh.failf("%s: option requires an argument", flag)
		case flag == "-s" || flag == "-n":
			name, args = args[1], args[2:]
		case len(flag) > 2 && (flag[1] == 's' && flag[2] >= 'A' && flag[2] <= 'Z' || flag[1] == 'n' && isDigits(flag[2:])):
			name, args = flag[2:], args[1:]
		default:
			name, args = flag[1:], args[1:]
		}
	}
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	id, ok := parseTrapID(name)
	signal := proc.Signal(id)
	switch {
	case !ok || signal > proc.MaxSignal:
		return sh.failf("%s: invalid signal specification", name)
	case len(args) == 0:
		return sh.usage()
	case signal.Stops():
		return sh.unsupported("suspending a process")
	}
	for _, target := range args {
		status |= sh.kill(target, signal)
	}
	sh.p.Check()
	return status
}

func (sh *Shell) kill(target string, signal proc.Signal) int {
	if strings.HasPrefix(target, "%") {
		j := sh.findJob(sh.jobs, target)
		if j == nil {
			return 1
		}
		j.process.SignalTree(signal)
		return 0
	}
	pid, err := strconv.Atoi(target)
	if err != nil {
		return sh.failf("%s: arguments must be process or job IDs", target)
	}
	if pid == 0 || pid == -1 || pid == -sh.p.Sys.PID { // the whole sandbox is one process group
		for _, other := range slices.Backward(sh.p.Sys.List()) {
			_ = sh.p.Sys.Kill(other.PID, signal) // it may have ended meanwhile
		}
		return 0
	}
	if j := sh.jobOf(-pid); j != nil && sh.opts[optMonitor] {
		j.process.SignalTree(signal)
		return 0
	}
	if err := sh.p.Sys.Kill(pid, signal); err != nil {
		return sh.failf("(%d) - %v", pid, err)
	}
	return 0
}

func (sh *Shell) nameSignals(args []string) (status int) {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return sh.listSignals()
	}
	for _, arg := range args {
		if n, err := strconv.Atoi(arg); err == nil && n > 128 {
			arg = strconv.Itoa(n - 128)
		}
		switch id, ok := parseTrapID(arg); {
		case !ok:
			status = sh.failf("%s: invalid signal specification", arg)
		case isDigits(arg):
			sh.print(strings.TrimPrefix(id.String(), "SIG") + "\n")
		default:
			sh.printf("%d\n", int(id))
		}
	}
	return status
}
