package grep

const rgFlags = `
Patterns:
-e, --regexp=PATTERN  add a pattern
-f, --file=FILE  add the patterns in FILE
-F, --fixed-strings  patterns are plain strings
-P, --pcre2  patterns are PCRE, with look-around and back-references
--engine=NAME  default, pcre2, or auto for whichever reads the pattern
--auto-hybrid-regex  the same as --engine=auto
-i, --ignore-case  let a letter match in any case
-S, --smart-case  do so if the pattern is all lower case
-s, --case-sensitive  never do so
-w, --word-regexp  a match must be a whole word
-x, --line-regexp  a match must be a whole line
-v, --invert-match  select the lines without a match
-U, --multiline  a match may span lines
--multiline-dotall  and . matches a newline
--crlf  lines end with CR LF
--null-data  lines end with NUL
--no-unicode, --no-pcre2-unicode  match bytes, with ASCII classes

What to print:
-c, --count  the number of selected lines in each file that has any
--count-matches  the number of matches
--include-zero  also counts of zero
-l, --files-with-matches  the names of the files with a selected line
--files-without-match  the names of the other files
--files  the files that would be searched; takes no pattern
-o, --only-matching  each match, on a line of its own
-r, --replace=TEXT  TEXT in place of each match, with $1 and $name for groups
--vimgrep  a line for each match, with its place
--json  JSON Lines
--stats  totals at the end
-q, --quiet  nothing, and stop at the first match
-m, --max-count=NUM  at most NUM selected lines of each file
-A, --after-context=NUM  also NUM lines after each selected one
-B, --before-context=NUM  also NUM lines before it
-C, --context=NUM  both
--passthru, --passthrough  every line
--no-messages  no complaints about unreadable files
--no-ignore-messages  no complaints about ignore files

How to print it:
-H, --with-filename  name the file of each line
-I, --no-filename  never do so
--heading  name each file once, above its lines
-n, --line-number  begin each line with its number
-N, --no-line-number  do not
--column  and with the column of its first match
-b, --byte-offset  and with its offset
-0, --null  end a file's name with NUL
-p, --pretty  colours, headings and line numbers
--color=WHEN  always, ansi, auto or never
--colors=SPEC  set a colour, as in match:fg:blue or line:none
-M, --max-columns=NUM  leave out lines longer than NUM bytes
--max-columns-preview  but show how they begin
--trim  drop leading white space
--context-separator=SEP  print SEP between groups of lines
--field-context-separator=SEP  print SEP between the fields of a context line
--field-match-separator=SEP  and of a selected line
--path-separator=CHAR  print CHAR for each slash in a name
--sort=KEY  order files by path, modified, accessed or none
--sortr=KEY  the same, descending
--sort-files  the same as --sort=path
--line-buffered  write each line at once
--block-buffered  do not

Files:
-g, --glob=GLOB  search only what matches, or with ! only what does not
--iglob=GLOB  the same in any case
--glob-case-insensitive  read every -g as --iglob
-t, --type=TYPE  search only files of TYPE
-T, --type-not=TYPE  pass over them
--type-add=SPEC  define a type, as NAME:GLOB or NAME:include:TYPE,...
--type-clear=TYPE  forget a type's globs
--type-list  print the types
-., --hidden  search hidden files too
-L, --follow  follow symbolic links
--max-depth=NUM, --maxdepth=NUM  descend at most NUM levels
--max-filesize=SIZE  pass over larger files
--one-file-system  stay on each path's filesystem
--no-ignore  obey no ignore file
--no-ignore-dot  not .ignore and .rgignore
--no-ignore-vcs  not .gitignore
--no-ignore-exclude  not .git/info/exclude
--no-ignore-global  not git's global one
--no-ignore-parent  not those above the paths given
--no-ignore-files  not those given with --ignore-file
--no-require-git  obey git's outside a repository too
--ignore-file=FILE  obey FILE too
--ignore-file-case-insensitive  read ignore files in any case
-u, --unrestricted  once for --no-ignore, twice to add --hidden, three times to add --binary
--binary  search binary files, and say whether they match
-a, --text  print from them too
-E, --encoding=NAME  the files' encoding, auto or none
-z, --search-zip  search inside compressed files
--pre=COMMAND  search what COMMAND prints for each file
--pre-glob=GLOB  only for the files that match
-j, --threads=NUM  search at most NUM files at once
--no-config  do not read the flags in $RIPGREP_CONFIG_PATH
-h, --help  print this help
-V, --version  print the version

Each of these undoes an earlier flag:
--no-fixed-strings
--no-pcre2
--no-auto-hybrid-regex
--no-multiline
--no-multiline-dotall
--no-crlf
--unicode, --pcre2-unicode
--no-json
--no-stats
--messages
--ignore-messages
--no-heading
--no-column
--no-max-columns-preview
--no-trim
--no-context-separator
--no-sort-files
--no-line-buffered
--no-glob-case-insensitive
--no-hidden
--no-follow
--no-one-file-system
--ignore
--ignore-dot
--ignore-vcs
--ignore-exclude
--ignore-global
--ignore-parent
--ignore-files
--require-git
--no-ignore-file-case-insensitive
--no-binary
--no-text
--no-encoding
--no-search-zip
--no-pre

These tune ripgrep's own engine, and change nothing here:
--mmap
--no-mmap
--no-block-buffered
--dfa-size-limit=SIZE
--regex-size-limit=SIZE
`
