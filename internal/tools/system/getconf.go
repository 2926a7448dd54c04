package system

import (
	"fmt"
	"strconv"

	"github.com/whelk-sh/whelk/internal/tool"
)

var getconfSpec = tool.Spec{
	Name: "getconf", Usage: "VARIABLE [PATH]", Summary: "Print a constant of the system.",
	Flags:   `-a  not supported`,
	Differs: "Knows only LONG_BIT, WORD_BIT, PAGESIZE, CLK_TCK, PATH, NAME_MAX, PATH_MAX and the number of processors.",
	Trouble: 2, Version: "GNU libc 2.36", Run: getconf,
}

func getconf(c *tool.Call) error {
	if c.Has("a") {
		return c.Unsupported("-a")
	}
	if len(c.Args) == 0 {
		return c.Usagef("missing operand")
	}
	value, ofPath := systemConstant(c.Args[0])
	switch {
	case value == "":
		return c.Unsupported("the variable " + c.Args[0])
	case ofPath && len(c.Args) != 2:
		return c.Usagef("%s takes one path", c.Args[0])
	case ofPath:
		if _, err := c.Stat(c.Args[1]); err != nil {
			return fmt.Errorf("pathconf: %s: %w", c.Args[1], err)
		}
	case len(c.Args) > 1:
		return atMost(c, 1)
	}
	putLine(c, value)
	return nil
}

// systemConstant returns a variable's value, or "", and whether it is asked of a path.
func systemConstant(name string) (value string, ofPath bool) {
	switch name {
	case "_NPROCESSORS_ONLN", "_NPROCESSORS_CONF":
		return strconv.Itoa(processors), false
	case "LONG_BIT":
		return "64", false
	case "WORD_BIT":
		return "32", false
	case "PAGESIZE", "PAGE_SIZE":
		return "4096", false
	case "CLK_TCK":
		return "100", false
	case "PATH", "CS_PATH":
		return "/bin:/usr/bin", false
	case "NAME_MAX":
		return "255", true
	case "PATH_MAX":
		return "4096", true
	}
	return "", false
}
