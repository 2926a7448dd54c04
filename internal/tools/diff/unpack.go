package diff

import (
	"fmt"
	"path"
	"strings"

	"github.com/whelk-sh/whelk/internal/compress"
	"github.com/whelk-sh/whelk/internal/tool"
)

const unpackedDiffers = "Output names the files, where gzip's script names descriptors. Also reads bzip2, xz and zstd."

// unpacker opens the operands of zdiff and zcmp.
type unpacker struct {
	c       *tool.Call
	readers []*compress.Reader
}

func zdiff(c *tool.Call) error {
	u := &unpacker{c: c}
	defer u.close()
	d := &differ{Call: c, open: u.open}
	if err := d.readOptions(); err != nil {
		return err
	}
	if err := implyUnpackedName(c); err != nil {
		return err
	}
	return d.run()
}

func zcmp(c *tool.Call) error {
	u := &unpacker{c: c}
	defer u.close()
	if err := implyUnpackedName(c); err != nil {
		return err
	}
	return compareBytesOf(c, u.open)
}

// implyUnpackedName pairs a lone operand with the file that it would unpack to.
func implyUnpackedName(c *tool.Call) error {
	if len(c.Args) == 1 {
		switch suffix := path.Ext(c.Args[0]); suffix {
		case ".gz", ".bz2", ".xz", ".zst":
			c.Args = []string{c.Args[0], strings.TrimSuffix(c.Args[0], suffix)}
		case ".tgz":
			c.Args = []string{c.Args[0], strings.TrimSuffix(c.Args[0], suffix) + ".tar"}
		default:
			return fmt.Errorf("%s: unknown compressed file extension", c.Args[0])
		}
	}
	if err := checkOperands(c, 2, 2); err != nil {
		return err
	}
	if c.Args[0] == "-" && c.Args[1] == "-" {
		return usagef(c, "only one operand can be standard input")
	}
	for _, name := range c.Args {
		if info, err := c.Stat(name); err == nil && info.Mode.IsDir() {
			return fmt.Errorf("%s is a directory", name)
		}
	}
	return nil
}

func (u *unpacker) open(name string) (*tool.Input, error) {
	packed, err := u.c.Open(name)
	if err != nil {
		return nil, err
	}
	reader := compress.NewReader(&u.c.Account, compress.None, packed)
	u.readers = append(u.readers, reader)
	return u.c.WrapInput(reader), nil
}

func (u *unpacker) close() {
	for _, reader := range u.readers {
		_ = reader.Close() // it only gives back memory
	}
}
