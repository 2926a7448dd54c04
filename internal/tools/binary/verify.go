package binary

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

// verifier checks the files in one list of sums.
type verifier struct {
	*tool.Call
	algorithm                              // without a name, each line tells
	verbosity                              string
	good, malformed, unreadable, different int
	missing                                int
}

func checkLists(c *tool.Call, a algorithm) error {
	switch {
	case c.Has("zero"):
		return c.Usagef("the --zero option is not supported when verifying checksums")
	case c.Has("tag") && c.Spec.Name != "cksum":
		return c.Usagef("the --tag option is meaningless when verifying checksums")
	case c.Last("binary", "text") != "":
		return c.Usagef("the --binary and --text options are meaningless when verifying checksums")
	}
	return c.EachInput(func(name string, list *tool.Input) error {
		if name == "-" {
			name = "standard input"
		}
		v := verifier{Call: c, algorithm: a, verbosity: c.Last("quiet", "status", "warn")}
		for number := 1; c.Stdout.Err() == nil && list.Scan(); number++ {
			line := strings.TrimSuffix(tool.String(list.Text()), "\r")
			if line == "" || line[0] == '#' || v.checkLine(line, list) {
				continue
			}
			if v.malformed++; v.verbosity == "warn" {
				c.Warnf("%s: %d: improperly formatted %s checksum line", tool.QuoteIfNeeded(name), number, a.tag)
			}
		}
		if list.Err() == nil {
			v.summarize(tool.QuoteIfNeeded(name))
		}
		return nil
	})
}

// checkLine reports whether the line is well formed.
func (v *verifier) checkLine(line string, list *tool.Input) bool {
	const maxLine = 64 << 10 // no path is that long
	if len(line) > maxLine {
		return false
	}
	line, escaped := strings.CutPrefix(strings.TrimLeft(line, " \t"), `\`)
	a, want, name := v.parse(strings.Clone(line))
	if a.size == 0 || len(want) != 2*a.size || strings.Trim(strings.ToLower(want), lowerHex) != "" || name == "" || name == "-" && list == v.Stdin() {
		return false
	}
	if escaped {
		name = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r").Replace(name)
	}
	var got string
	in, err := v.Open(name)
	if err == nil {
		got, err = a.sumOf(in), in.Err()
		in.Close()
	}
	switch {
	case errors.Is(err, vfs.ENOENT) && v.Has("ignore-missing"):
		v.missing++
	case err != nil:
		v.unreadable++
		v.Warnf("%s: %v", tool.QuoteIfNeeded(name), err)
		v.announce(name, "FAILED open or read")
	case !strings.EqualFold(got, want):
		v.different++
		v.announce(name, "FAILED")
	default:
		if v.good++; v.verbosity != "quiet" {
			v.announce(name, "OK")
		}
	}
	return true
}

// parse reads "sum  name" or "TAG (name) = sum". On failure the algorithm has no size.
func (v *verifier) parse(line string) (a algorithm, sum, name string) {
	tag, rest, _ := strings.Cut(line, "(")
	tag, length, hasLength := strings.Cut(strings.TrimSuffix(tag, " "), "-")
	for _, a = range &algorithms {
		end := strings.LastIndexByte(rest, ')')
		if a.tag != tag || v.name != "" && v.name != a.name || end < 0 {
			continue
		}
		sum, assigned := strings.CutPrefix(strings.TrimLeft(rest[end+1:], " \t"), "=")
		if bits, _ := strconv.Atoi(length); hasLength && a.fixed == nil && bits%8 == 0 && bits <= 8*a.size {
			a.size = bits / 8
		} else if hasLength {
			break
		}
		if assigned {
			return a, strings.TrimLeft(sum, " \t"), rest[:end]
		}
	}
	end := strings.IndexAny(line, " \t")
	i := slices.IndexFunc(algorithms[:], func(a algorithm) bool {
		return a.name == v.name || v.tag == "SHA" && strings.HasPrefix(a.tag, v.tag) && 2*a.size == end
	})
	if end < 0 || i < 0 {
		return algorithm{}, "", ""
	}
	if a, sum, name = algorithms[i], line[:end], line[end+1:]; a.fixed == nil {
		a.size = min(a.size, len(sum)/2)
	}
	if len(name) > 1 && (name[0] == ' ' || name[0] == '*') {
		name = name[1:]
	}
	return a, sum, name
}

func (v *verifier) announce(name, outcome string) {
	mark := ""
	if strings.Contains(name, "\n") {
		mark, name = escapeName(name)
	}
	if v.verbosity != "status" {
		v.Stdout.WriteString(mark + name + ": " + outcome + "\n")
	}
}

func (v *verifier) summarize(list string) {
	if v.good+v.unreadable+v.different+v.missing == 0 {
		v.Failf("%s: no properly formatted checksum lines found", list)
		return
	}
	if v.good == 0 || v.unreadable+v.different > 0 || v.malformed > 0 && v.Has("strict") {
		v.Status = 1
	}
	if v.verbosity == "status" {
		return
	}
	v.warnOf(v.malformed, "line is", "lines are", "improperly formatted")
	v.warnOf(v.unreadable, "listed file", "listed files", "could not be read")
	v.warnOf(v.different, "computed checksum", "computed checksums", "did NOT match")
	if v.good == 0 && v.Has("ignore-missing") {
		v.Warnf("%s: no file was verified", list)
	}
}

func (v *verifier) warnOf(count int, one, many, fault string) {
	if count == 1 {
		many = one
	}
	if count > 0 {
		v.Warnf("WARNING: %d %s %s", count, many, fault)
	}
}
