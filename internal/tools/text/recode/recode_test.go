package recode_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var recodeCases = []shelltest.Case{
	{
		Name: "single bytes",
		Script: `printf 'é€\n' | iconv -t cp1252 | od -An -tx1; printf '\xe9\xa4\n' | iconv -f latin1
printf '\xa4\n' | iconv -f ISO-8859-15 -t utf8; echo да | iconv -t koi8-r | iconv -f KOI8-R`,
		Stdout: " e9 80 0a\né¤\n€\nда\n",
	},
	{
		Name: "wide",
		Script: `for to in UTF-16 UTF-16BE utf-32le; do printf 'a😀' | iconv -t $to | od -An -tx1; done
printf '\xfe\xff\0a\xd8\x3d\xde\0' | iconv -f utf-16`,
		Stdout: " ff fe 61 00 3d d8 00 de\n 00 61 d8 3d de 00\n 61 00 00 00 00 f6 01 00\na😀",
	},
	{
		Name:   "East Asian",
		Script: `for to in SJIS EUC-JP GBK BIG5 EUC-KR; do printf 'a日本' | iconv -t $to | tee f | od -An -tx1; iconv -f $to f; echo; done`,
		Stdout: " 61 93 fa 96 7b\na日本\n 61 c6 fc cb dc\na日本\n 61 c8 d5 b1 be\na日本\n 61 a4 e9 a5 bb\na日本\n 61 ec ed dc e2\na日本\n",
	},
	{
		Name: "what cannot be converted",
		Script: `echo aéb | iconv -t ascii; echo aéb | iconv -c -t ascii; echo $?; echo aéb | iconv -t ascii//IGNORE
printf 'a\xffb\n' | iconv -f utf-8 -t utf-8 -c; printf 'a\xc3' | iconv; iconv nope`,
		Stdout: "aab\n0\nab\nab\na",
		Stderr: "iconv: illegal input sequence at position 1\niconv: illegal input sequence at position 5\n" +
			"iconv: incomplete character or shift sequence at end of buffer\n" +
			"iconv: cannot open input file `nope': No such file or directory\n",
		Status: 1,
	},
	{
		Name:   "transliteration",
		Script: `echo 'Crème brûlée — “Straße” … ½ €5 Łódź ﬁ 日' | iconv -t ascii//TRANSLIT`,
		Stdout: "Creme brulee -- \"Strasse\" ...  1/2  EUR5 Lodz fi ?\n",
	},
	{
		Name:   "output file",
		Script: `printf '\xe9\n' >f; iconv -f l1 -o g f; cat g`,
		Stdout: "é\n",
	},
	{
		Name:   "line breaks as a filter",
		Script: `printf 'a\r\nb\rc\nd' >f; dos2unix <f | cat -A; unix2dos <f | cat -A; dos2unix -c mac <f | cat -A; dos2unix -l <f | cat -A`,
		Stdout: "a$\nb^Mc$\nda^M$\nb^Mc^M$\nda^M$\nb$\nc$\nda$\n$\nb^Mc$\nd",
	},
	{
		Name: "line breaks in place",
		Script: `printf '\xef\xbb\xbfa\r\n' >f; chmod 750 f; cp f g; dos2unix f; dos2unix -q -b g
cat -A f g; stat -c %a f; unix2dos -n f h; cat -A h; ls`,
		Stdout: "a$\nM-oM-;M-?a$\n750\na^M$\nf\ng\nh\n",
		Stderr: "dos2unix: converting file f to Unix format...\nunix2dos: converting file f to file h in DOS format...\n",
	},
	{
		Name:   "UTF-16 files",
		Script: `printf '\xff\xfe\xe9\0\r\0\n\0' >f; cp f g; dos2unix f; cat f; dos2unix -u g; od -An -tx1 g`,
		Stdout: "é\n e9 00 0a 00\n",
		Stderr: "dos2unix: converting UTF-16LE file f to UTF-8 Unix format...\n" +
			"dos2unix: converting UTF-16LE file g to UTF-16LE Unix format...\n",
	},
	{
		Name:   "files that are skipped",
		Script: `printf 'a\r\n\0' >b; mkdir d; ln -s b l; dos2unix b d l; wc -c b; dos2unix -f b; wc -c b; dos2unix nope`,
		Stdout: "4 b\n3 b\n",
		Stderr: "dos2unix: Binary symbol 0x00 found at line 2\ndos2unix: Skipping binary file b\n" +
			"dos2unix: Skipping d, not a regular file.\ndos2unix: Skipping symbolic link l.\n" +
			"dos2unix: converting file b to Unix format...\ndos2unix: nope: No such file or directory\n" +
			"dos2unix: Skipping nope, not a regular file.\n",
		Status: 2,
	},
	{
		Name:   "information",
		Script: `printf 'a\r\nb\n' >f; echo a >g; dos2unix -ih f g; dos2unix -ic f g; unix2dos -iu g`,
		Stdout: "     DOS    UNIX     MAC  BOM       TXTBIN  FILE\n       1       1       0  no_bom    text    f\n" +
			"       0       1       0  no_bom    text    g\nf\n       1  g\n",
	},
	{
		Name:   "every listed encoding",
		Script: `for name in UTF-32BE UCS-2 ISO-8859-{2,3,4,5,6,7,8,9,10,13,14,15,16} CP{874,1250,1251,1253,1254,1256,1257,437,850,852,855,858,860,862,863,866,037,1047} KOI8-U GB18030; do echo 'aéñłжЯαשعก§' | iconv -c -t $name; done | cksum`,
		Stdout: "1003066785 253\n",
	},
}

func TestRecode(t *testing.T) { shelltest.Run(t, recodeCases) }

func TestRecodeInBash(t *testing.T) { shelltest.Confirm(t, recodeCases) }
