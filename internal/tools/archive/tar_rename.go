package archive

import (
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
)

// The kinds of name that a transformation can apply to, by the letters that turn them on.
const nameKinds = "rsh"

const (
	memberName = iota
	symlinkTarget
	hardLinkTarget
)

// renamer holds --transform and --strip-components.
type renamer struct {
	scripts [len(nameKinds)][]string // arguments of sed, for each kind of name
	strip   int
}

func (t *tarRun) setUpRenamer() (err error) {
	if t.strip, err = strconv.Atoi(t.Value("strip-components", "0")); err != nil || t.strip < 0 {
		return t.Usagef("%s: Invalid number of elements", t.Value("strip-components", ""))
	}
	defaults := ""
	for _, text := range t.Values("transform") {
		for text != "" {
			if rest, ok := strings.CutPrefix(text, "flags="); ok {
				defaults, text, _ = strings.Cut(rest, ";")
				defaults = strings.ToUpper(nameKinds) + defaults
				continue
			}
			end := substitutionEnd(text)
			if end < 0 {
				return t.Usagef("Invalid transform expression")
			}
			flags, rest, _ := strings.Cut(text[end:], ";")
			if err := t.addTransformation(text[:end], defaults+flags); err != nil {
				return err
			}
			text = rest
		}
	}
	return nil
}

// substitutionEnd returns where the flags of an s command start, or -1.
func substitutionEnd(text string) int {
	if len(text) < 2 || text[0] != 's' {
		return -1
	}
	for i, delimiters := 2, 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[1]:
			if delimiters++; delimiters == 3 {
				return i + 1
			}
		}
	}
	return -1
}

func (t *tarRun) addTransformation(command, flags string) error {
	syntax := "--null-data"
	for _, flag := range flags {
		switch {
		case flag == 'x':
			syntax = "-zE"
		case strings.ContainsRune("gi0123456789", flag):
			command += string(flag)
		case !strings.ContainsRune(nameKinds, flag|0x20):
			return t.Usagef("Unknown flag in transform expression: %c", flag)
		}
	}
	for kind, letter := range []byte(nameKinds) {
		if strings.LastIndexByte(flags, letter) >= strings.LastIndexByte(flags, letter&^0x20) {
			t.scripts[kind] = append(t.scripts[kind], syntax, command)
		}
	}
	return nil
}

// transform passes a name through the sandbox's sed.
func (t *tarRun) transform(name string, kind int) (string, error) {
	for script := t.scripts[kind]; len(script) > 0; script = script[2:] {
		const maxName = 1 << 20
		if len(name) > maxName {
			return "", t.fatalf("A transformed name is too long")
		}
		input := t.OpenText(name + "\x00")
		capture, output := t.Capture()
		child := t.Fork()
		child.SetFD(0, input)
		child.SetFD(1, output)
		status, err := child.Exec([]string{"sed", script[0], script[1]})
		if name = strings.TrimSuffix(tool.String(capture.Take()), "\x00"); status != 0 || err != nil {
			t.Check()
			return "", t.Usagef("Invalid transform expression")
		}
	}
	return name, nil
}

// stripComponents returns "" if nothing is left.
func (t *tarRun) stripComponents(name string) string {
	for i := 0; i < t.strip && name != ""; i++ {
		_, name, _ = strings.Cut(strings.TrimLeft(name, "/"), "/")
		name = strings.TrimLeft(name, "/")
	}
	return name
}
