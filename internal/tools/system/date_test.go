package system_test

import (
	"testing"

	"github.com/whelk-sh/whelk/internal/shelltest"
)

var dateCases = []shelltest.Case{
	{Name: "standard forms", Script: `d=@1709210096.5; date -d $d; date -Rd $d; date -Id $d 2>/dev/null; date -d $d -I; date -d $d -Ins; date -d $d -Ihours; date -d $d --rfc-3339=seconds`,
		Stdout: "Thu Feb 29 12:34:56 UTC 2024\nThu, 29 Feb 2024 12:34:56 +0000\n2024-02-29\n2024-02-29T12:34:56,500000000+00:00\n2024-02-29T12+00:00\n2024-02-29 12:34:56+00:00\n"},
	{Name: "flags and widths", Script: `date -d '2024-03-05 04:07:09.012' '+%-d|%_m|%5d|%^a|%#p|%10B|%3N|%-N|%+6Y|%12F|%_D|%e|%0e|%q|%::z|%:::z|%_z|%Q|%'`,
		Stdout: "5| 3|00005|TUE|am|     March|012|012000000|+02024|002024-03-05|03/05/24| 5|05|1|+00:00:00|+00|   +0|%Q|%\n"},
	{Name: "weeks", Script: `for d in 2021-01-03 2024-12-30; do date -d $d '+%G-%V-%u %g %U %W %j %w'; done`,
		Stdout: "2020-53-7 20 01 00 003 0\n2025-01-1 25 52 53 365 1\n"},
	{Name: "zones", Script: `for tz in America/New_York Asia/Kolkata EST5EDT,M3.2.0,M11.1.0 '<+03>-3' UTC+2 Nowhere/Land ''; do TZ=$tz date -d @1720000000 '+%T %z %Z'; done`,
		Stdout: "05:46:40 -0400 EDT\n15:16:40 +0530 IST\n05:46:40 -0400 EDT\n12:46:40 +0300 +03\n07:46:40 -0200 UTC\n09:46:40 +0000 Nowhere\n09:46:40 +0000 UTC\n"},
	{Name: "calendar dates", Script: `for d in 2/29/24 2024/2/29 '29 Feb 2024' 'feb. 29, 2024' 29-FEB-2024 20240229 'Thu Feb 29 12:00:00 UTC 2024' '1/1/69'; do date -d "$d" +%F; done`,
		Stdout: "2024-02-29\n2024-02-29\n2024-02-29\n2024-02-29\n2024-02-29\n2024-02-29\n2024-02-29\n1969-01-01\n"},
	{Name: "times and offsets", Script: `for d in 3pm '12:30 a.m.' '10:00+0530' '10:00 -8' 1230 '1:02:03,5 EST' '10:00 UTC+2' '9:00 CEST' '9:00 z'; do date -d "2024-01-10 $d" '+%d %T.%1N'; done`,
		Stdout: "10 15:00:00.0\n10 00:30:00.0\n10 04:30:00.0\n10 18:00:00.0\n10 12:30:00.0\n10 06:02:03.5\n10 08:00:00.0\n10 07:00:00.0\n10 09:00:00.0\n"},
	{Name: "ISO 8601", Script: `date -d 2024-01-10T10:20:30Z +%s; date -d 2024-01-10T10:20:30.123-05:00 +%s.%N; date -d @-1.5 '+%s %N %T'`,
		Stdout: "1704882030\n1704900030.123000000\n-2 500000000 23:59:58\n"},
	{Name: "shifts", Script: `for d in '+1 month' '1 year 2 days ago' yesterday 'next week' '-90 minutes' 'fortnight' '1.5 sec' '12:00 +1 day'; do date -d "2024-01-31 $d" '+%F %T'; done`,
		Stdout: "2024-03-02 00:00:00\n2025-01-29 00:00:00\n2024-01-30 00:00:00\n2024-02-07 00:00:00\n2024-01-30 22:30:00\n2024-02-14 00:00:00\n2024-01-31 00:00:01\n2024-02-01 11:00:00\n"},
	{Name: "daylight saving", Script: `export TZ=America/New_York; date -d '2024-03-09 02:30 1 day'; date -d '2024-03-09 12:00 24 hours'; date -d '2024-11-03 01:30'; date -d '2024-03-10 02:30'; date -d '2024-07-01 12:00 EST'`,
		Stdout: "Sun Mar 10 03:30:00 EDT 2024\nSun Mar 10 13:00:00 EDT 2024\nSun Nov  3 01:30:00 EDT 2024\n",
		Stderr: "date: invalid date ‘2024-03-10 02:30’\ndate: invalid date ‘2024-07-01 12:00 EST’\n",
		Status: 1},
	{Name: "a zone for the input", Script: `date -d 'TZ="Europe/Paris" 2024-07-01 12:00'`,
		Stdout: "Mon Jul  1 10:00:00 UTC 2024\n"},
	{Name: "days of the week", Script: `date -d 'next friday' +%a; date -d 'last mon' +%a%T; test "$(date -d 'this sun' +%s)" -lt "$(date -d 'third sun' +%s)"`,
		Stdout: "Fri\nMon00:00:00\n"},
	{Name: "invalid dates", Script: `for d in 2023-02-29 24:00 13pm 'jan 1 feb 2' soon '@1 day'; do date -d "$d"; done`,
		Stderr: "date: invalid date ‘2023-02-29’\ndate: invalid date ‘24:00’\ndate: invalid date ‘13pm’\ndate: invalid date ‘jan 1 feb 2’\ndate: invalid date ‘soon’\ndate: invalid date ‘@1 day’\n",
		Status: 1},
	{Name: "dates from files", Script: `printf '2024-01-01\nbad\n@0\n' | date -f - +%F; touch -d @1000000000 f; date -ur f`,
		Stdout: "2024-01-01\n1970-01-01\nSun Sep  9 01:46:40 UTC 2001\n",
		Stderr: "date: invalid date ‘bad’\n"},
	{Name: "conflicts", Script: `date -I -R; date -d now -r .; date +a b; date -d now x`,
		Stderr: "date: multiple output formats specified\ndate: the options to specify dates for printing are mutually exclusive\nTry 'date --help' for more information.\ndate: extra operand ‘b’\nTry 'date --help' for more information.\ndate: the argument ‘x’ lacks a leading '+';\nwhen using an option to specify date(s), any non-option\nargument must be a format string beginning with '+'\nTry 'date --help' for more information.\n",
		Status: 1},
}

func TestDate(t *testing.T) { shelltest.Run(t, dateCases) }

func TestDateInBash(t *testing.T) { shelltest.Confirm(t, dateCases) }
