package sorting

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
)

// letterOf returns the letter that stands for an ordering flag in a key, or "".
func letterOf(flag string) string {
	names := [...]string{
		"ignore-leading-blanks", "dictionary-order", "ignore-case", "general-numeric-sort", "human-numeric-sort",
		"ignore-nonprinting", "month-sort", "numeric-sort", "random-sort", "reverse", "version-sort",
	}
	if i := slices.Index(names[:], flag); i >= 0 {
		return orderingLetters[i : i+1]
	}
	return ""
}

const orderingLetters = "bdfghiMnRrV"

func newJob(c *tool.Call) (*job, error) {
	j := &job{Call: c, ordering: ordering{separator: -1}, delimiter: '\n', workers: runtime.GOMAXPROCS(0)}
	global := ""
	for _, option := range c.Options {
		flag := option.Name
		if flag == "sort" {
			word, err := c.Choose("sort", option.Value, "general-numeric", "human-numeric", "month", "numeric", "random", "version")
			if err != nil {
				return nil, tool.Exit(1)
			}
			flag = word + "-sort"
		}
		if letter := letterOf(flag); !strings.Contains(global, letter) {
			global += letter
		}
		if err := j.accept(option); err != nil {
			return nil, err
		}
	}
	if len(j.keys) == 0 {
		j.keys = append(make([]key, 0, 2), wholeLine)
	}
	random := false
	for i := range j.keys {
		k := &j.keys[i]
		if k.letters == "" {
			k.letters, k.start.skipBlanks = global, strings.Contains(global, "b")
			k.end.skipBlanks = k.start.skipBlanks
		}
		if err := k.applyLetters(); err != nil {
			return nil, err
		}
		random = random || k.kind == 'R'
	}
	if !j.unique && !c.Has("stable") && !j.keys[len(j.keys)-1].isWholeLine() {
		lastResort := wholeLine
		lastResort.reverse = c.Has("reverse")
		j.keys = append(j.keys, lastResort)
	}
	if random {
		return j, j.readSalt()
	}
	return j, nil
}

func (j *job) accept(option tool.Option) error {
	switch value := option.Value; option.Name {
	case "key":
		k, err := j.parseKey(value)
		j.keys = append(j.keys, k)
		return err
	case "field-separator":
		return j.setSeparator(value)
	case "c", "C", "check":
		letter := option.Name
		if letter == "check" {
			how, err := j.Choose("check", cmp.Or(value, "diagnose-first"), "quiet", "silent", "diagnose-first")
			if err != nil {
				return tool.Exit(1)
			}
			if letter = "C"; how == "diagnose-first" {
				letter = "c"
			}
		}
		if j.check != "" && j.check != letter {
			return errors.New("options '-cC' are incompatible")
		}
		j.check = letter
	case "output":
		if value != j.Value("output", "") {
			return errors.New("multiple output files specified")
		}
	case "unique":
		j.unique = true
	case "zero-terminated":
		j.delimiter = 0
	case "debug":
		return j.Unsupported("--debug")
	case "buffer-size":
		if digits := strings.TrimRight(value, "%bkKmMgGtTPEZY"); !isNumber(digits) || len(value) > len(digits)+1 {
			return fmt.Errorf("invalid -S argument '%s'", value)
		}
	case "parallel", "batch-size":
		if !isNumber(value) {
			return fmt.Errorf("invalid --%s argument '%s'", option.Name, value)
		}
		if n, _ := strconv.Atoi(value); option.Name == "parallel" {
			if n == 0 {
				return errors.New("number in parallel must be nonzero")
			}
			j.workers = min(j.workers, n)
		}
	}
	return nil
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

func (j *job) setSeparator(value string) error {
	switch {
	case value == "":
		return errors.New("empty tab")
	case value == `\0`:
		value = "\x00"
	case len(value) > 1:
		return fmt.Errorf("multi-character tab %s", j.QuoteValue(value))
	}
	if j.separator >= 0 && j.separator != int(value[0]) {
		return errors.New("incompatible tabs")
	}
	j.separator = int(value[0])
	return nil
}

func (j *job) readSalt() error {
	if j.UTF8() {
		j.terminator = "\x00"
	}
	name, named := j.Lookup("random-source")
	if !named {
		_, err := rand.Read(j.salt[:])
		return err
	}
	in, err := j.open(name, "open failed")
	if err != nil {
		return err
	}
	defer in.Close()
	if copy(j.salt[:], in.Peek(len(j.salt))) < len(j.salt) {
		return fmt.Errorf("%s: end of file", j.QuoteValue(name))
	}
	return nil
}

// parseKey reads F[.C][LETTERS][,F[.C][LETTERS]].
func (j *job) parseKey(spec string) (k key, err error) {
	rest := spec
	invalid := func(fault string) {
		if err == nil {
			err = fmt.Errorf("%s: invalid field specification %s", fault, j.QuoteValue(spec))
		}
	}
	number := func(where string) int {
		unsigned := strings.TrimPrefix(strings.TrimLeft(rest, " \t"), "+")
		after := strings.TrimLeft(unsigned, "0123456789")
		if after == unsigned && err == nil {
			err = fmt.Errorf("invalid number %s: invalid count at start of %s", where, j.QuoteValue(rest))
		}
		n, _ := strconv.Atoi(unsigned[:len(unsigned)-len(after)]) // saturates
		rest = after
		return min(n, math.MaxInt/2)
	}
	bound := func(where string, defaultOffset int) (p position) {
		if p.field = number(where) - 1; p.field < 0 {
			invalid("field number is zero")
		}
		if p.offset = defaultOffset; strings.HasPrefix(rest, ".") {
			rest = rest[1:]
			p.offset = number("after '.'")
		}
		letters := rest[:len(rest)-len(strings.TrimLeft(rest, orderingLetters))]
		rest, p.skipBlanks = rest[len(letters):], strings.Contains(letters, "b")
		k.letters += letters
		return p
	}
	k.end = wholeLine.end
	k.start = bound("at field start", 1)
	if k.start.offset--; k.start.offset < 0 {
		invalid("character offset is zero")
	}
	if strings.HasPrefix(rest, ",") {
		rest = rest[1:]
		k.end = bound("after ','", 0)
	}
	if rest != "" {
		invalid("stray character in field spec")
	}
	return k, err
}

func (k *key) applyLetters() error {
	has := func(letter byte) bool { return strings.IndexByte(k.letters, letter) >= 0 }
	k.reverse, k.fold = has('r'), has('f')
	for _, letter := range []byte("id") {
		if has(letter) {
			k.keep = letter
		}
	}
	kinds := 0
	for _, letter := range []byte("VRghMn") {
		if has(letter) {
			k.kind = letter
			kinds++
		}
	}
	// Version, random, -d and -i go together, and count as one ordering.
	if has('V') && has('R') {
		kinds--
	}
	if k.keep != 0 && !has('V') && !has('R') {
		kinds++
	}
	if kinds < 2 {
		return nil
	}
	used := slices.DeleteFunc([]byte("dfghiMnRV"), func(letter byte) bool { return !has(letter) || letter == 'i' && has('d') })
	return fmt.Errorf("options '-%s' are incompatible", used)
}

// rewriteKeys turns the obsolete "+1n -2", which counts from zero, into -k.
func rewriteKeys(args []string) []string {
	if !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "+") }) {
		return args
	}
	var rewritten []string
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			return append(rewritten, args[i:]...)
		}
		field, offset, letters, ok := parseOldPosition(args[i], '+')
		if !ok || i > 0 && slices.Contains([]string{"-k", "-o", "-t"}, args[i-1]) {
			rewritten = append(rewritten, args[i])
			continue
		}
		flag := fmt.Sprintf("-k%d.%d%s", field+1, offset+1, letters)
		if i+1 < len(args) {
			if field, offset, letters, ok = parseOldPosition(args[i+1], '-'); ok {
				if offset > 0 {
					field++
				}
				flag += fmt.Sprintf(",%d.%d%s", max(field, 1), offset, letters)
				i++
			}
		}
		rewritten = append(rewritten, flag)
	}
	return rewritten
}

func parseOldPosition(arg string, sign byte) (field, offset int, letters string, ok bool) {
	if arg == "" || arg[0] != sign {
		return 0, 0, "", false
	}
	numbers := strings.TrimRight(arg[1:], orderingLetters)
	fieldText, offsetText, dotted := strings.Cut(numbers, ".")
	field, _ = strconv.Atoi(fieldText)
	offset, _ = strconv.Atoi(offsetText)
	return field, offset, arg[1+len(numbers):], isNumber(fieldText) && (!dotted || isNumber(offsetText))
}
