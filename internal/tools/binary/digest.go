package binary

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/whelk-sh/whelk/internal/tool"
)

const digestUsage = "[OPTION]... [FILE]..."

const digestFlags = `-c, --check  read lists of sums, and check the files that they name
--tag  write "NAME (file) = sum"
-z, --zero  end each line with NUL, and leave names as they are
-b, --binary  mark names with *
-t, --text  mark names with a blank; the default
--ignore-missing  with -c, pass over files that do not exist
--quiet  with -c, mention only failures
--status  with -c, give only the status
--strict  with -c, fail if a line is malformed
-w, --warn  with -c, mention each malformed line`

const lengthFlag = "\n-l, --length=BITS  the size of a BLAKE2b sum: a multiple of 8, up to 512"

var (
	md5sumSpec    = tool.Spec{Name: "md5sum", Usage: digestUsage, Summary: "Print or check MD5 sums.", Flags: digestFlags, Run: digestTool}
	sha1sumSpec   = tool.Spec{Name: "sha1sum", Usage: digestUsage, Summary: "Print or check SHA-1 sums.", Flags: digestFlags, Run: digestTool}
	sha224sumSpec = tool.Spec{Name: "sha224sum", Usage: digestUsage, Summary: "Print or check SHA-224 sums.", Flags: digestFlags, Run: digestTool}
	sha256sumSpec = tool.Spec{Name: "sha256sum", Usage: digestUsage, Summary: "Print or check SHA-256 sums.", Flags: digestFlags, Run: digestTool}
	sha384sumSpec = tool.Spec{Name: "sha384sum", Usage: digestUsage, Summary: "Print or check SHA-384 sums.", Flags: digestFlags, Run: digestTool}
	sha512sumSpec = tool.Spec{Name: "sha512sum", Usage: digestUsage, Summary: "Print or check SHA-512 sums.", Flags: digestFlags, Run: digestTool}
	b2sumSpec     = tool.Spec{Name: "b2sum", Usage: digestUsage, Summary: "Print or check BLAKE2b sums.", Flags: digestFlags + lengthFlag, Run: b2sum}
)

var cksumSpec = tool.Spec{
	Name: "cksum", Usage: digestUsage, Summary: "Print a CRC and a size, or print or check other sums.",
	Flags: `-a, --algorithm=NAME  crc, bsd, sysv, md5, sha1, sha224, sha256, sha384, sha512 or blake2b
--untagged  write "sum  file"
` + digestFlags + lengthFlag,
	Differs: "No SM3 or `--debug`.",
	Run:     cksum,
}

var shasumSpec = tool.Spec{
	Name: "shasum", Usage: digestUsage, Summary: "Print or check SHA sums.",
	Flags:   "-a, --algorithm=BITS  1, 224, 256, 384 or 512; with -c, each line tells\n" + digestFlags,
	Differs: "No SHA-512/224 or SHA-512/256, and no `-0` or `-U`. Messages are those of sha1sum.",
	Version: "Digest::SHA 6.02", Run: shasum,
}

var sumSpec = tool.Spec{
	Name: "sum", Usage: digestUsage, Summary: "Print a 16-bit sum and a count of blocks.",
	Flags: `-r  BSD's sum and blocks of 1024 bytes; the default
-s, --sysv  System V's sum and blocks of 512 bytes`,
	Run: sum,
}

func algorithmNamed(name string) algorithm {
	return algorithms[slices.IndexFunc(algorithms[:], func(a algorithm) bool { return a.name == name })]
}

func digestTool(c *tool.Call) error {
	return digest(c, algorithmNamed(strings.TrimSuffix(c.Spec.Name, "sum")), c.Has("tag"))
}

func shasum(c *tool.Call) error {
	bits := c.Value("algorithm", "1")
	if !slices.Contains([]string{"1", "224", "256", "384", "512"}, bits) {
		return c.Unsupported("the algorithm " + bits)
	}
	if c.Has("check") && !c.Has("algorithm") {
		return checkLists(c, algorithm{tag: "SHA"})
	}
	return digest(c, algorithmNamed("sha"+bits), c.Has("tag"))
}

func b2sum(c *tool.Call) error { return blake(c, c.Has("tag")) }

func blake(c *tool.Call, tagged bool) error {
	a, text := algorithmNamed("blake2b"), c.Value("length", "0")
	switch length, err := strconv.Atoi(text); {
	case err != nil || length < 0:
		return fmt.Errorf("invalid length: %s", c.QuoteValue(text))
	case length%8 != 0:
		c.Warnf("invalid length: %s", c.QuoteValue(text))
		return errors.New("length is not a multiple of 8")
	case length > 8*a.size:
		c.Warnf("invalid length: %s", c.QuoteValue(text))
		return fmt.Errorf("maximum digest length for %s is 512 bits", c.QuoteValue(a.tag))
	case length > 0 && length < 8*a.size:
		a.size, a.tag = length/8, fmt.Sprint(a.tag, "-", length)
	}
	return digest(c, a, tagged)
}

func cksum(c *tool.Call) error {
	name, err := c.Choose("algorithm", c.Value("algorithm", "crc"), "bsd", "sysv", "crc", "md5", "sha1", "sha224", "sha256", "sha384", "sha512", "blake2b", "sm3")
	tagged := c.Last("tag", "untagged") != "untagged"
	switch {
	case err != nil:
		return err
	case name == "blake2b":
		return blake(c, tagged)
	case c.Value("length", "0") != "0":
		return errors.New("--length is only supported with --algorithm=blake2b")
	case name == "sm3":
		return c.Unsupported("--algorithm=sm3")
	case name != "bsd" && name != "sysv" && name != "crc":
		return digest(c, algorithmNamed(name), tagged)
	case c.Has("check") && c.Has("algorithm"):
		return errors.New("--check is not supported with --algorithm={bsd,sysv,crc}")
	case c.Has("check"):
		return checkLists(c, algorithm{})
	}
	return printChecksums(c, name, c.Has("zero"))
}

func sum(c *tool.Call) error {
	if c.Last("r", "sysv") == "sysv" {
		return printChecksums(c, "sysv", false)
	}
	return printChecksums(c, "bsd", false)
}

func printChecksums(c *tool.Call, kind string, zero bool) error {
	sumOf := func(in *tool.Input) string {
		var state checksum
		format, block := "%d %d", int64(1)
		switch kind {
		case "bsd":
			state, format, block = new(bsdSum), "%05d %5d", 1024
		case "sysv":
			state, block = new(sysvSum), 512
		default:
			state = new(posixCRC)
		}
		var length int64
		for chunk := in.Chunk(); len(chunk) > 0; chunk = in.Chunk() {
			state.add(chunk)
			length += int64(len(chunk))
		}
		return fmt.Sprintf(format, state.result(length), (length+block-1)/block)
	}
	return eachSum(c, sumOf, func(name, sum string) {
		if c.Stdout.WriteString(sum); len(c.Args) > 0 {
			c.Stdout.WriteString(" " + name)
		}
		endLine(c, zero)
	})
}

func endLine(c *tool.Call, zero bool) {
	if zero {
		c.Stdout.PutByte(0)
	} else {
		c.Stdout.PutByte('\n')
	}
}

func (a algorithm) sumOf(in *tool.Input) string {
	h := a.start()
	for chunk := in.Chunk(); len(chunk) > 0; chunk = in.Chunk() {
		h.Write(chunk)
	}
	return hex.EncodeToString(h.Sum(nil))
}

// escapeName returns a name as it stands in a list, and the backslash that then starts the line.
func escapeName(name string) (mark, escaped string) {
	if !strings.ContainsAny(name, "\\\n\r") {
		return "", name
	}
	return `\`, strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`).Replace(name)
}

func digest(c *tool.Call, a algorithm, tagged bool) error {
	if c.Has("check") {
		return checkLists(c, a)
	}
	if flag := c.Last("ignore-missing", "status", "warn", "quiet", "strict"); flag != "" {
		return c.Usagef("the --%s option is meaningful only when verifying checksums", flag)
	}
	if tagged && c.Last("tag", "binary", "text") == "text" {
		return c.Usagef("--tag does not support --text mode")
	}
	zero, separator := c.Has("zero"), "  "
	if c.Last("binary", "text") == "binary" {
		separator = " *"
	}
	return eachSum(c, a.sumOf, func(name, sum string) {
		mark := ""
		if !zero {
			mark, name = escapeName(name)
		}
		if tagged {
			c.Stdout.WriteString(mark + a.tag + " (" + name + ") = " + sum)
		} else {
			c.Stdout.WriteString(mark + sum + separator + name)
		}
		endLine(c, zero)
	})
}
