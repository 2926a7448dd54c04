package archive

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/whelk-sh/whelk/internal/filemode"
	"github.com/whelk-sh/whelk/internal/tool"
)

var zipinfoSpec = tool.Spec{
	Name:    "zipinfo",
	Usage:   "[OPTION]... ARCHIVE [PATTERN]... [-x PATTERN...]",
	Summary: "List a zip archive in the manner of ls -l.",
	Version: "Info-ZIP 6.0",
	Trouble: 10,
	Rewrite: func(args []string) []string { return listFlags(args, "x") },
	Run:     zipinfo,
	Differs: "No -v or -z. Every entry is marked `b`, as binary, and its mode is written as on Unix.",
	Flags: `-1  the names alone
-2  the names, and what -h and -t add
-s  a line of details for each entry; the default
-m  likewise, with the share saved
-l  likewise, with the compressed size
-h  the heading
-t  the totals
-T  times as YYYYMMDD.hhmmss
-C  patterns match either case
-x PATTERN  leave out what matches; takes every argument up to the next flag
`,
}

// asZipinfo runs unzip -Z.
func asZipinfo(c *tool.Call) error {
	args := slices.Clone(c.Args)
	args[0] = "-" + args[0][len("-Z"):]
	if args[0] == "-" {
		args = args[1:]
	}
	return tool.Exit(zipinfoSpec.Main(c.Process, args))
}

func zipinfo(c *tool.Call) error {
	if len(c.Args) == 0 {
		return c.Usagef("missing archive")
	}
	u := &unzipRun{Call: c, quiet: 2, zone: zone(c)}
	archive, err := u.open(c.Args[0])
	if err != nil {
		return err
	}
	// The heading and the totals come unasked only with the details of a whole archive.
	style, whole := c.Last("1", "2", "s", "m", "l"), len(c.Args) == 1 && !c.Has("x")
	if style == "" && (!whole || c.Last("h", "t") == "") {
		style = "s"
	}
	framed := whole && style != "" && style != "2"
	if style != "1" && (framed || c.Has("h")) {
		c.Stdout.Printf("Archive:  %s\nZip file size: %d bytes, number of entries: %d\n", u.archive, archive.info.Size, len(archive.File))
	}
	if len(archive.File) == 0 {
		c.Stdout.WriteString("Empty zipfile.\n")
		return tool.Exit(1)
	}
	include, exclude := u.choose(archive)
	var plain, packed uint64
	for _, f := range u.entries {
		c.Check()
		if plain, packed = plain+f.UncompressedSize64, packed+f.CompressedSize64; style != "" {
			c.Stdout.Printf("%s%s\n", u.details(&f.FileHeader, style), shownName(f.Name))
		}
	}
	if n := len(u.entries); style != "1" && (framed || c.Has("t")) {
		saved := 100 * (float64(plain) - float64(packed)) / float64(max(plain, 1))
		c.Stdout.Printf("%d file%s, %d bytes uncompressed, %d bytes compressed:  %.1f%%\n", n, plural(n), plain, packed, saved)
	}
	u.reportUnmatched(include, exclude)
	return nil
}

// details returns what zipinfo prints before a name.
func (u *unzipRun) details(h *zip.FileHeader, style string) string {
	compression := ""
	switch style {
	case "1", "2":
		return ""
	case "m":
		compression = fmt.Sprintf("%3d%%", savedPercent(h.UncompressedSize64, h.CompressedSize64))
	case "l":
		compression = fmt.Sprintf(" %8d", h.CompressedSize64)
	}
	system := "???"
	switch h.CreatorVersion >> 8 {
	case 0:
		system = "fat"
	case 3:
		system = "unx"
	case 11:
		system = "ntf"
	}
	const hasDescriptor = 8
	extras := 0
	if len(h.Extra) > 0 {
		extras = 1
	}
	if h.Flags&hasDescriptor != 0 {
		extras += 2
	}
	_, method := zipMethod(h)
	method = strings.NewReplacer("Stored", "stor", "Defl:", "def", "BZip2", "bzp2", "Unk:", "u").Replace(method)
	layout, version := "06-Jan-02 15:04", h.CreatorVersion&0xff
	if u.Has("T") {
		layout = "20060102.150405"
	}
	return fmt.Sprintf("%s %2d.%d %s %8d %c%c%s %s %s ", filemode.String(h.Mode()&^fs.ModeIrregular), version/10, version%10, system,
		h.UncompressedSize64, "bB"[h.Flags&zipEncrypted], "-xlX"[extras], compression, method, zipTime(h, u.zone).Format(layout))
}
