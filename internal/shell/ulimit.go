package shell

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
)

type resource struct {
	letter           byte
	name, unit, soft string
}

var resources = [...]resource{
	{'R', "real-time non-blocking time", "microseconds, ", "unlimited"},
	{'c', "core file size", "blocks, ", "0"},
	{'d', "data seg size", "kbytes, ", "unlimited"},
	{'e', "scheduling priority", "", "0"},
	{'f', "file size", "blocks, ", "unlimited"},
	{'i', "pending signals", "", "64"},
	{'l', "max locked memory", "kbytes, ", "8192"},
	{'m', "max memory size", "kbytes, ", "unlimited"},
	{'n', "open files", "", ""},
	{'p', "pipe size", "512 bytes, ", "8"},
	{'q', "POSIX message queues", "bytes, ", "819200"},
	{'r', "real-time priority", "", "0"},
	{'s', "stack size", "kbytes, ", "8192"},
	{'t', "cpu time", "seconds, ", "unlimited"},
	{'u', "max user processes", "", ""},
	{'v', "virtual memory", "kbytes, ", "unlimited"},
	{'x', "file locks", "", "unlimited"},
}

// builtinUlimit shows and records limits. Only the budget is enforced, so
// lowering one that a script could run into is noted as unsupported.
func builtinUlimit(sh *Shell, args []string) (status int) {
	var f flagSet
	var requests []flagValue // a resource, and the limit that follows it
	for len(args) > 0 {
		if args[0] == "--" {
			args = args[1:]
			continue
		}
		more, rest, ok := sh.parseFlags(args[:1], "SHaRcdefilmnpqrstuvx")
		if !ok {
			return 2
		}
		if len(rest) == 0 {
			for _, letter := range []byte(args[0][1:]) {
				if letter != 'S' && letter != 'H' {
					requests = append(requests, flagValue{letter: letter})
				}
			}
		} else if len(requests) == 0 {
			requests = append(requests, flagValue{'f', args[0]})
		} else if last := &requests[len(requests)-1]; last.text == "" {
			last.text = args[0]
		}
		f.on, args = f.on|more.on, args[1:]
	}
	kinds := "SH"
	if f.has('S') != f.has('H') {
		kinds = kinds[statusOf(f.has('S')):][:1]
	}
	if f.has('a') {
		requests = nil
		for _, r := range resources {
			requests = append(requests, flagValue{letter: r.letter})
		}
	} else if requests == nil {
		requests = []flagValue{{letter: 'f'}}
	}
	for _, request := range requests {
		r := resources[slices.IndexFunc(resources[:], func(r resource) bool { return r.letter == request.letter })]
		switch value := sh.ulimit(kinds[:1], r.letter, r.soft); {
		case request.text != "":
			if sh.setUlimit(kinds, r, request.text) != 0 {
				return 1
			}
		case len(requests) == 1:
			status |= sh.print(value + "\n")
		default:
			status |= sh.printf("%-20s %19s %s\n", r.name, "("+r.unit+"-"+string(r.letter)+")", value)
		}
	}
	return status
}

func (sh *Shell) ulimit(kind string, letter byte, fallback string) string {
	switch value, ok := sh.ulimits.value[kind+string(letter)]; {
	case ok:
		return value
	case letter == 'n':
		return strconv.Itoa(sh.rt.maxFDs)
	case letter == 'u':
		return strconv.Itoa(sh.p.Max(budget.Processes))
	case kind == "H" && (letter == 'c' || letter == 's'):
		return "unlimited"
	}
	return fallback
}

// parseLimit reads a limit, where "unlimited" is the highest.
func parseLimit(text string) (uint64, bool) {
	if text == "unlimited" {
		return math.MaxUint64, true
	}
	n, err := strconv.ParseUint(text, 10, 64)
	return n, err == nil
}

func (sh *Shell) setUlimit(kinds string, r resource, value string) int {
	letter, soft, hard := string(r.letter), sh.ulimit("S", r.letter, r.soft), sh.ulimit("H", r.letter, r.soft)
	switch value {
	case "soft":
		value = soft
	case "hard":
		value = hard
	}
	n, ok := parseLimit(value)
	floor, _ := parseLimit(soft)
	switch ceiling, _ := parseLimit(hard); {
	case !ok:
		return sh.failf("%s: invalid number", value)
	case letter == "p" || kinds == "H" && n < floor || kinds == "S" && n > ceiling:
		return sh.failf("%s: cannot modify limit: Invalid argument", r.name)
	case n > ceiling:
		return sh.failf("%s: cannot modify limit: Operation not permitted", r.name)
	case value != hard && strings.Contains("dfmntuv", letter):
		sh.p.Sys.NoteUnsupported("enforcing ulimit -" + letter)
	}
	for _, kind := range kinds {
		editMap(sh, &sh.ulimits)[string(kind)+letter] = strings.Clone(value)
	}
	return 0
}

// fdLimit returns the lowest descriptor that a redirection cannot make.
func (sh *Shell) fdLimit() int {
	if value, ok := sh.ulimits.value["Sn"]; ok {
		limit, _ := strconv.Atoi(value) // setUlimit checked it
		return limit
	}
	return sh.rt.maxFDs
}
