package binary

import (
	"fmt"
	"math/bits"
	"strings"
	"time"

	"github.com/whelk-sh/whelk/internal/proc"
	"github.com/whelk-sh/whelk/internal/tool"
)

// sample is the start of a file. Its methods read zeros past the end.
type sample struct {
	data string
	file *proc.File
}

func (s sample) slice(at, n int) string {
	if at < 0 || at > len(s.data) {
		return ""
	}
	return s.data[at:min(at+max(n, 0), len(s.data))]
}

func (s sample) has(at int, magic string) bool { return s.slice(at, len(magic)) == magic }

func (s sample) little(at, size int) int { return int(littleEndian(tool.Bytes(s.slice(at, size)))) }

func (s sample) big(at, size int) int {
	return int(bits.ReverseBytes64(uint64(s.little(at, size))) >> (64 - 8*size))
}

// pick returns the nth of some names that | separates, or "".
func pick(n int, names string) string {
	for name := range strings.SplitSeq(names, "|") {
		if n--; n == -1 {
			return name
		}
	}
	return ""
}

// signatures are the formats that a few bytes give away.
var signatures = [...]struct {
	at                int
	magic             string
	description, mime string
	details           func(sample) string
}{
	{257, "ustar  \x00", "POSIX tar archive (GNU)", "application/x-tar", nil},
	{257, "ustar\x00", "POSIX tar archive", "application/x-tar", nil},
	{0, "\x1f\x8b", "gzip compressed data", "application/gzip", sample.gzip},
	{4, "1AY&SY", "bzip2 compressed data", "application/x-bzip2", sample.bzip2},
	{0, "\xfd7zXZ\x00", "XZ compressed data", "application/x-xz", sample.xz},
	{0, "\x28\xb5\x2f\xfd", "Zstandard compressed data (v0.8+)", "application/zstd", sample.zstd},
	{0, "PK\x03\x04", "Zip archive data", "application/zip", sample.zip},
	{0, "PK\x05\x06", "Zip archive data (empty)", "application/zip", nil},
	{0, "7z\xbc\xaf\x27\x1c", "7-zip archive data", "application/x-7z-compressed", sample.sevenZip},
	{0, "Rar!\x1a\x07", "RAR archive data", "application/x-rar", nil},
	{0, "!<arch>\ndebian", "Debian binary package", "application/vnd.debian.binary-package", nil},
	{0, "!<arch>\n", "current ar archive", "application/x-archive", nil},
	{0, "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "PNG image data", "image/png", sample.png},
	{0, "GIF87a", "GIF image data", "image/gif", sample.gif},
	{0, "GIF89a", "GIF image data", "image/gif", sample.gif},
	{0, "\xff\xd8\xff", "JPEG image data", "image/jpeg", sample.jpeg},
	{0, "II*\x00", "TIFF image data, little-endian", "image/tiff", nil},
	{0, "MM\x00*", "TIFF image data, big-endian", "image/tiff", nil},
	{8, "WEBPVP8", "RIFF (little-endian) data, Web/P image", "image/webp", nil},
	{8, "WAVEfmt", "RIFF (little-endian) data, WAVE audio", "audio/x-wav", nil},
	{4, "ftypisom", "ISO Media, MP4 Base Media v1 [ISO 14496-12:2003]", "video/mp4", nil},
	{0, "OggS\x00", "Ogg data", "application/ogg", nil},
	{0, "wOFF\x00", "Web Open Font Format", "font/woff", nil},
	{0, "wOF2\x00", "Web Open Font Format (Version 2)", "font/woff2", nil},
	{0, "%PDF-", "PDF document", "application/pdf", sample.pdf},
	{0, "SQLite format 3\x00", "SQLite 3.x database", "application/vnd.sqlite3", nil},
	{0, "\x00asm\x01\x00\x00\x00", "WebAssembly (wasm) binary module version 0x1 (MVP)", "application/wasm", nil},
	{0, "\xcf\xfa\xed\xfe", "Mach-O 64-bit", "application/x-mach-binary", nil},
	{0, "\xca\xfe\xba\xbe\x00\x00\x00\x02", "Mach-O universal binary with 2 architectures", "application/x-mach-binary", nil},
	{0, "\xca\xfe\xba\xbe", "compiled Java class data", "application/x-java-applet", sample.javaClass},
	{0, "-----BEGIN CERTIFICATE-----", "PEM certificate", "text/plain", nil},
	{0, "-----BEGIN RSA PRIVATE", "PEM RSA private key", "text/plain", nil},
	{0, "-----BEGIN OPENSSH PRIVATE KEY", "OpenSSH private key", "text/plain", nil},
	{0, "ssh-rsa ", "OpenSSH RSA public key", "text/plain", nil},
	{0, "ssh-ed25519 ", "OpenSSH ED25519 public key", "text/plain", nil},
}

func (s sample) identify() fileType {
	for _, format := range &signatures {
		switch {
		case !s.has(format.at, format.magic):
		case format.details != nil:
			return fileType{format.description + format.details(s), format.mime}
		default:
			return fileType{format.description, format.mime}
		}
	}
	switch {
	case s.has(0, "\x7fELF"):
		return s.elf()
	case s.has(0, "MZ") && s.has(s.little(0x3c, 4), "PE\x00\x00"):
		return fileType{"PE32" + pick(s.little(s.little(0x3c, 4)+25, 1), "||+") + " executable, for MS Windows", "application/vnd.microsoft.portable-executable"}
	case s.has(0, "BM") && s.little(14, 4) == 40:
		return fileType{fmt.Sprintf("PC bitmap, Windows 3.x format, %d x %d x %d", s.little(18, 4), int32(s.little(22, 4)), s.little(28, 2)), "image/bmp"}
	}
	return fileType{}
}

func (s sample) gzip() (text string) {
	const hasExtra, hasName = 4, 8
	if s.little(3, 1)&(hasExtra|hasName) == hasName {
		name, _, _ := strings.Cut(s.slice(10, 127), "\x00")
		text = `, was "` + name + `"`
	}
	if seconds := s.little(4, 4); seconds != 0 {
		text += ", last modified: " + time.Unix(int64(seconds), 0).UTC().Format(time.ANSIC)
	}
	text += pick(s.little(8, 1), "||, max compression||, max speed")
	text += pick(s.little(9, 1), ", from FAT filesystem (MS-DOS, OS/2, NT)|||, from Unix")
	size := []byte(s.slice(len(s.data)-4, 4))
	if info, err := s.file.Stat(); err == nil && s.file.Stored() != nil {
		_, _ = s.file.Stored().ReadAt(size, info.Size-4) // the sample may not reach the end
	}
	return text + fmt.Sprint(", original size modulo 2^32 ", littleEndian(size))
}

func (s sample) bzip2() string { return ", block size = " + s.slice(3, 1) + "00k" }

func (s sample) xz() string {
	return ", checksum " + pick(s.little(7, 1), "NONE|CRC32|||CRC64||||||SHA-256")
}

func (s sample) zstd() string { return pick(s.little(4, 1)&3, ", Dictionary ID: None") }

func (s sample) zip() string {
	version := s.little(4, 1)
	return fmt.Sprintf(", at least v%d.%d to extract", version/10, version%10) +
		pick(s.little(8, 2), ", compression method=store||||||||, compression method=deflate")
}

func (s sample) sevenZip() string {
	return fmt.Sprintf(", version %d.%d", s.little(6, 1), s.little(7, 1))
}

func (s sample) png() string {
	return fmt.Sprintf(", %d x %d, %d-bit%s, %s", s.big(16, 4), s.big(20, 4), s.little(24, 1),
		pick(s.little(25, 1), " grayscale||/color RGB| colormap| gray+alpha||/color RGBA"), pick(s.little(28, 1), "non-interlaced|interlaced"))
}

func (s sample) gif() string {
	return fmt.Sprintf(", version %s, %d x %d", s.slice(3, 3), s.little(6, 2), s.little(8, 2))
}

func (s sample) jpeg() (text string) {
	if s.has(6, "JFIF") {
		text = fmt.Sprintf(", JFIF standard %d.%02d, %s, density %dx%d, segment length %d", s.little(11, 1), s.little(12, 1),
			pick(s.little(13, 1), "aspect ratio|resolution (DPI)|resolution (DPCM)"), s.big(14, 2), s.big(16, 2), s.big(4, 2))
	}
	for at := 2; s.has(at, "\xff"); at += 2 + s.big(at+2, 2) {
		if coding := pick(s.little(at+1, 1)-0xc0, "baseline|extended sequential|progressive"); coding != "" {
			return text + fmt.Sprintf(", %s, precision %d, %dx%d, components %d", coding, s.little(at+4, 1), s.big(at+7, 2), s.big(at+5, 2), s.little(at+9, 1))
		}
	}
	return text
}

func (s sample) pdf() string { return ", version " + s.slice(5, 3) }

func (s sample) javaClass() string {
	text := fmt.Sprintf(", version %d.%d", s.big(6, 2), s.big(4, 2))
	if release := s.big(6, 2) - 44; release >= 2 && release <= 8 {
		text += fmt.Sprintf(" (Java 1.%d)", release)
	}
	return text
}

// elf follows the System V ABI. A shared object that names an interpreter is a program.
func (s sample) elf() fileType {
	read, order := s.little, "LSB"
	if s.has(5, "\x02") {
		read, order = s.big, "MSB"
	}
	word := 4
	if s.has(4, "\x02") {
		word = 8
	}
	const dynamicSegment, interpreterSegment, executable, shared = 2, 3, 2, 3
	kind, linking, interpreter := read(16, 2), "", ""
	for i := range read(32+3*word, 2) {
		header := read(24+word, word) + i*read(30+3*word, 2)
		switch segment := read(header, 4); {
		case segment == dynamicSegment:
			linking = ", dynamically linked"
		case segment == interpreterSegment:
			interpreter = ", interpreter " + s.slice(read(header+word, word), min(read(header+4*word, word)-1, 127))
		case linking == "" && kind == executable:
			linking = ", statically linked"
		}
	}
	if kind == shared && interpreter != "" {
		kind = 5
	}
	machine := "*unknown arch*"
	for _, known := range [...]struct {
		code int
		name string
	}{{3, "Intel 80386"}, {22, "IBM S/390"}, {40, "ARM"}, {62, "x86-64"}, {183, "ARM aarch64"}, {243, "UCB RISC-V"}} {
		if known.code == read(18, 2) {
			machine = known.name
		}
	}
	return fileType{
		fmt.Sprintf("ELF %d-bit %s %s, %s, version 1 (%s)%s%s", 8*word, order,
			pick(kind, "no file type|relocatable|executable|shared object|core file|pie executable"),
			machine, pick(s.little(7, 1), "SYSV|HP-UX|NetBSD|GNU/Linux"), linking, interpreter),
		"application/" + pick(kind, "octet-stream|x-object|x-executable|x-sharedlib|x-coredump|x-pie-executable"),
	}
}
