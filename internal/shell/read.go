package shell

import (
	"bytes"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/whelk-sh/whelk/internal/escape"
	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/syntax"
	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/vfs"
)

// readUntil appends input to b, up to and with the delimiter or, if limit is
// not negative, up to that many bytes.
func (sh *Shell) readUntil(f *proc.File, b []byte, how proc.ReadMode, limit int) ([]byte, error) {
	for step := 256; limit != 0; step = min(4*step, tool.BlockSize) {
		if limit > 0 {
			step = min(tool.BlockSize, limit)
		}
		b = sh.grow(b, step)
		n, err := f.ReadWith(sh.p, b[len(b):len(b)+step], how)
		if b = b[:len(b)+n]; err != nil {
			sh.p.Check()
			return b, err
		}
		if limit -= n; how.Delimited && b[len(b)-1] == how.Delimiter {
			break
		}
	}
	return b, nil
}

// inputFlags reads the -u and -d that read and mapfile share.
func (sh *Shell) inputFlags(f *flagSet) (file *proc.File, fd int, how proc.ReadMode, ok bool) {
	how = proc.ReadMode{Delimited: true, Delimiter: '\n'}
	if f.has('d') {
		how.Delimiter = (f.value('d') + "\x00")[0]
	}
	if f.has('u') {
		n, ok := parseInteger(f.value('u'))
		if !ok || n < 0 {
			return nil, 0, how, sh.failf("%s: invalid file descriptor specification", f.value('u')) == 0
		}
		if fd = int(n); sh.p.FD(fd) == nil {
			return nil, 0, how, sh.failf("%d: invalid file descriptor: %v", fd, vfs.EBADF) == 0
		}
	}
	return sh.p.FD(fd), fd, how, true
}

// countFlag returns the value of a flag that counts something, or -1 after a message.
func (sh *Shell) countFlag(f *flagSet, letter byte, fallback int, what string) int {
	if !f.has(letter) {
		return fallback
	}
	n, ok := parseInteger(f.value(letter))
	if !ok || n < 0 {
		return -sh.failf("%s: invalid %s", f.value(letter), what)
	}
	return int(min(n, math.MaxInt32))
}

// escapeMark stands before a character that a backslash protects. Input has no NULs by then.
const escapeMark = "\x00"

// lineReader is one run of read.
type lineReader struct {
	sh    *Shell
	file  *proc.File
	how   proc.ReadMode
	raw   bool
	chars int // how many are still wanted
}

func builtinRead(sh *Shell, args []string) int {
	f, names, ok := sh.parseFlags(args, "ersa:d:i:n:N:p:t:u:")
	if !ok {
		return 2
	}
	r := lineReader{sh: sh, raw: f.has('r')}
	var fd int
	if r.file, fd, r.how, ok = sh.inputFlags(&f); !ok {
		return 1
	}
	if r.chars = sh.countFlag(&f, 'N', sh.countFlag(&f, 'n', math.MaxInt, "number"), "number"); r.chars < 0 {
		return 1
	}
	r.how.Delimited = !f.has('N')
	if sh.peek(symTimeout) != nil && !f.has('t') {
		if seconds, _ := strconv.ParseFloat(sh.value(symTimeout), 64); seconds > 0 {
			f.on |= letterBit('t')
			f.add(flagValue{'t', sh.value(symTimeout)})
		}
	}
	if f.has('t') {
		seconds, err := strconv.ParseFloat(f.value('t'), 64)
		if err != nil || !(seconds >= 0) {
			return sh.failf("%s: invalid timeout specification", f.value('t'))
		}
		expired := make(chan struct{})
		defer time.AfterFunc(time.Duration(min(seconds, 1e9)*1e9), func() { close(expired) }).Stop()
		if r.how.Timeout = expired; seconds == 0 {
			_, err := r.file.ReadWith(sh.p, nil, r.how)
			return statusOf(!errors.Is(err, proc.ErrTimeout))
		}
	}
	if f.has('p') && r.file.IsTerminal() {
		sh.stderr(f.value('p'))
	}
	line, err := r.read()
	status := statusOf(err == nil)
	if errors.Is(err, proc.ErrTimeout) {
		status = 142
	} else if err != nil && !errors.Is(err, io.EOF) {
		return sh.failf("read error: %d: %v", fd, err)
	}
	ifs := sh.separators()
	if f.has('N') {
		ifs = &separators{}
	}
	switch fields := (fieldReader{ifs, line}); {
	case f.has('a'):
		return max(status, sh.readArray(f.value('a'), &fields, line))
	case len(names) == 0:
		return max(status, statusOf(sh.set(symReply, unmarked(line))))
	default:
		return max(status, sh.readVariables(names, &fields, line))
	}
}

// read returns a line without its delimiter, with escapeMark in place of backslashes.
func (r *lineReader) read() (line string, err error) {
	sh := r.sh
	b := sh.takeScratch()
	for escaped, ended := false, false; err == nil && r.chars > 0 && !ended; {
		start := len(b)
		b, err = r.readSome(b)
		kept, fresh := b[:start], b[start:]
		if r.chars == math.MaxInt && !escaped && (r.raw || bytes.IndexByte(fresh, '\\') < 0) && bytes.IndexByte(fresh, 0) < 0 {
			b = bytes.TrimSuffix(b, []byte{r.how.Delimiter})
			break
		}
		for i, c := range fresh {
			switch {
			case escaped && c == '\n':
				kept = kept[:len(kept)-1]
			case !escaped && c == r.how.Delimiter && r.how.Delimited:
				ended = true
			case c == 0:
				continue
			case !escaped && c == '\\' && !r.raw:
				kept, escaped = append(kept, escapeMark[0]), true
				continue
			default:
				if kept = append(kept, c); r.chars < math.MaxInt && (i == 0 || utf8.RuneStart(c) || !sh.utf8()) {
					r.chars--
				}
			}
			escaped = false
		}
		b = kept
	}
	return sh.finishString(b), err
}

// readSome reads no more than the characters still wanted, and ends on a whole one.
func (r *lineReader) readSome(b []byte) ([]byte, error) {
	if r.chars == math.MaxInt {
		return r.sh.readUntil(r.file, b, r.how, -1)
	}
	start := len(b)
	b, err := r.sh.readUntil(r.file, b, r.how, r.chars)
	for err == nil && r.sh.utf8() && endsMidCharacter(b[start:]) {
		b, err = r.sh.readUntil(r.file, b, r.how, 1)
	}
	return b, err
}

func endsMidCharacter(b []byte) bool {
	for i := len(b) - 1; i >= max(len(b)-utf8.UTFMax, 0); i-- {
		if utf8.RuneStart(b[i]) {
			return !utf8.FullRune(b[i:])
		}
	}
	return false
}

func unmarked(s string) string {
	if strings.IndexByte(s, escapeMark[0]) < 0 {
		return s
	}
	return strings.ReplaceAll(s, escapeMark, "")
}

// fieldReader splits the line that read took.
type fieldReader struct {
	ifs  *separators
	rest string
}

func (r *fieldReader) skipBlanks() {
	for r.rest != "" && r.ifs.class[r.rest[0]] == blankSeparator {
		r.rest = r.rest[1:]
	}
}

// next returns a field and passes the delimiter after it.
func (r *fieldReader) next() string {
	n := r.ifs.span(r.rest)
	for n > 0 && n < len(r.rest) && r.rest[n-1] == escapeMark[0] {
		n += 1 + r.ifs.span(r.rest[n+1:])
	}
	field := r.rest[:n]
	r.rest = r.rest[n:]
	if r.skipBlanks(); r.rest != "" {
		if class, size := r.ifs.at(r.rest); class == hardSeparator {
			r.rest = r.rest[size:]
			r.skipBlanks()
		}
	}
	return field
}

// last returns the remainder, which keeps its delimiters unless it is one field.
func (r *fieldReader) last() string {
	all := r.rest
	if field := r.next(); r.rest == "" {
		return field
	}
	for len(all) > 1 && (r.ifs.class[all[len(all)-1]] == blankSeparator || all[len(all)-1] == escapeMark[0]) {
		all = all[:len(all)-1]
	}
	return all
}

func (sh *Shell) readVariables(names []string, fields *fieldReader, line string) int {
	fields.skipBlanks()
	for i, name := range names {
		var field string
		if i == len(names)-1 {
			field = fields.last()
		} else {
			field = fields.next()
		}
		if len(line) > 256 {
			field = trimmed(field, line)
		}
		if !sh.setNamed(name, unmarked(field)) {
			return 1
		}
	}
	return 0
}

// setNamed assigns to the variable or element that a builtin's argument names.
func (sh *Shell) setNamed(name, value string) bool {
	ref, ok := sh.parseArgument(name, false)
	switch {
	case !ok:
		return sh.failf("`%s': not a valid identifier", name) == 0
	case ref.sub == nil:
		return sh.set(ref.sym, value)
	}
	return sh.assign(ref, value, false)
}

// indexedArray returns the array that a builtin is to fill, or nil after a message.
func (sh *Shell) indexedArray(name string, keep bool) *symbol {
	if !syntax.IsName(name) {
		sh.failf("`%s': not a valid identifier", name)
		return nil
	}
	ref, _ := sh.resolve(reference{sym: sh.intern(name)})
	if sh.peek(ref.sym).is(attrAssoc) {
		sh.failf("%s: not an indexed array", name)
		return nil
	}
	if !sh.assignArray(ref.sym, nil, keep) {
		return nil
	}
	return ref.sym
}

func (sh *Shell) readArray(name string, fields *fieldReader, line string) int {
	sym := sh.indexedArray(name, false)
	if sym == nil {
		return 1
	}
	fields.skipBlanks()
	for i := int64(0); fields.rest != ""; i++ {
		sh.store(sh.edit(sym), position{index: i}, unmarked(trimmed(fields.next(), line)), false)
	}
	return 0
}

// lineSource gives mapfile its lines. Any error is the end of them.
type lineSource struct {
	sh     *Shell
	file   *proc.File
	how    proc.ReadMode
	ahead  bool
	buffer []byte
	start  int
}

func (s *lineSource) next() []byte {
	rest := s.buffer[s.start:]
	end := bytes.IndexByte(rest, s.how.Delimiter) + 1
	if end == 0 {
		s.buffer, s.start = s.buffer[:copy(s.buffer, rest)], 0
		s.buffer, _ = s.sh.readUntil(s.file, s.buffer, s.how, -1)
		if end = len(s.buffer); s.ahead && end > 0 && s.buffer[end-1] == s.how.Delimiter {
			s.buffer, _ = s.sh.readUntil(s.file, s.buffer, proc.ReadMode{}, tool.BlockSize)
		}
	}
	s.start += end
	return s.buffer[s.start-end : s.start]
}

func builtinMapfile(sh *Shell, args []string) int {
	f, args, ok := sh.parseFlags(args, "td:n:O:s:u:C:c:")
	if !ok {
		return 2
	}
	file, _, how, ok := sh.inputFlags(&f)
	count, skip := sh.countFlag(&f, 'n', 0, "line count"), sh.countFlag(&f, 's', 0, "line count")
	origin, quantum := sh.countFlag(&f, 'O', 0, "array origin"), sh.countFlag(&f, 'c', 5000, "callback quantum")
	if !ok || min(count, skip, origin, quantum-1) < 0 {
		return 1
	}
	name := "MAPFILE"
	if len(args) > 0 {
		name = args[0]
	}
	sym := sh.indexedArray(name, f.has('O'))
	if sym == nil {
		return 1
	}
	// Reading ahead is safe when nobody else will get the rest.
	lines := lineSource{sh: sh, file: file, how: how, ahead: count == 0 && !f.has('C')}
	for n := -skip; count == 0 || n < count; n++ {
		line := lines.next()
		if len(line) == 0 {
			break
		} else if n < 0 {
			continue
		}
		if f.has('t') {
			line = bytes.TrimSuffix(line, []byte{how.Delimiter})
		}
		line, _, _ = bytes.Cut(line, []byte{0})
		if f.has('C') && (n+1)%quantum == 0 {
			sh.evaluate(text{source: f.value('C') + " " + strconv.Itoa(origin+n) + " " + escape.PlainSingle(string(line)), line: sh.line})
		}
		sh.assignAt(reference{sym, &subscript{}}, position{index: int64(origin + n)}, string(line), false)
	}
	return 0
}
