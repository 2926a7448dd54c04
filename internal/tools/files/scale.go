package files

import (
	"cmp"
	"errors"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
	"github.com/whelk-sh/whelk/internal/units"
)

// parseScale reads a value of --block-size. A unit with no number, such as M,
// is also printed after each size.
func parseScale(text string) (units.Scale, error) {
	switch text = strings.TrimPrefix(text, "'"); {
	case abbreviates(text, "human-readable", 1):
		return units.Scale{Base: 1024}, nil
	case abbreviates(text, "si", 1):
		return units.Scale{Base: 1000}, nil
	}
	unit, err := tool.ParseSize(text)
	if err != nil || unit == 0 {
		return units.Scale{}, cmp.Or(err, errors.ErrUnsupported)
	}
	scale := units.Scale{Unit: unit}
	if !strings.ContainsAny(text, "0123456789") {
		if scale.Suffix = strings.ToUpper(text[:1]) + text[1:]; unit == 1000 {
			scale.Suffix = "kB"
		}
	}
	return scale, nil
}

// badSize words the failure to parse a flag's size.
func badSize(c *tool.Call, flag, text string, err error) error {
	trouble := max(c.Spec.Trouble, 1)
	switch {
	case errors.Is(err, tool.ErrOverflow):
		return c.Fatalf(trouble, "%s argument '%s' too large", flag, text)
	case text != "" && text[0] >= '1' && text[0] <= '9':
		return c.Fatalf(trouble, "invalid suffix in %s argument '%s'", flag, text)
	}
	return c.Fatalf(trouble, "invalid %s argument '%s'", flag, text)
}

// readScale returns the scale that the flags choose or else, as GNU's tools
// allow, that the tool's own variable or BLOCK_SIZE does. The default is zero.
func readScale(c *tool.Call, variable string) (scale units.Scale, err error) {
	scale, _ = parseScale(cmp.Or(c.Getenv(variable), c.Getenv("BLOCK_SIZE"))) // GNU passes over a bad value
	for _, option := range c.Options {
		switch option.Name {
		case "human-readable":
			scale = units.Scale{Base: 1024}
		case "si":
			scale = units.Scale{Base: 1000}
		case "bytes":
			scale = units.Scale{Unit: 1}
		case "k":
			scale = units.Scale{Unit: 1 << 10}
		case "megabytes":
			scale = units.Scale{Unit: 1 << 20}
		case "block-size":
			if scale, err = parseScale(option.Value); err != nil {
				return scale, badSize(c, "--block-size", option.Value, err)
			}
		}
	}
	return scale, nil
}

// orBlocks returns scale or, if none was chosen, the one for counts of blocks.
func orBlocks(c *tool.Call, scale units.Scale) units.Scale {
	if _, posix := c.Env.Lookup("POSIXLY_CORRECT"); posix {
		return cmp.Or(scale, units.Scale{Unit: 512})
	}
	return cmp.Or(scale, units.Scale{Unit: 1024})
}
