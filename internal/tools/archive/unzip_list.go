package archive

import "fmt"

// list prints the table of unzip -l, or of -v.
func (u *unzipRun) list(details bool) {
	if details {
		u.say(1, " Length   Method    Size  Cmpr    Date    Time   CRC-32   Name\n--------  ------  ------- ---- ---------- ----- --------  ----\n")
	} else {
		u.say(1, "  Length      Date    Time    Name\n---------  ---------- -----   ----\n")
	}
	var plain, packed uint64
	for _, f := range u.entries {
		u.Check()
		plain, packed = plain+f.UncompressedSize64, packed+f.CompressedSize64
		date := zipTime(&f.FileHeader, u.zone).Format("2006-01-02 15:04")
		if _, method := zipMethod(&f.FileHeader); details {
			u.Stdout.Printf("%8d  %-7s%8d %3d%% %s %08x  %s\n", f.UncompressedSize64, method, f.CompressedSize64,
				savedPercent(f.UncompressedSize64, f.CompressedSize64), date, f.CRC32, shownName(f.Name))
		} else {
			u.Stdout.Printf("%9d  %s   %s\n", f.UncompressedSize64, date, shownName(f.Name))
		}
	}
	files := fmt.Sprintf("%d file%s", len(u.entries), plural(len(u.entries)))
	if details {
		u.say(1, "--------          -------  ---                            -------\n%8d         %8d %3d%% %26s %s\n", plain, packed, savedPercent(plain, packed), "", files)
	} else {
		u.say(1, "---------                     -------\n%9d %19s %s\n", plain, "", files)
	}
}
