module github.com/whelk-sh/whelk

go 1.26.0

require golang.org/x/text v0.45.0

require golang.org/x/sys v0.51.0

require golang.org/x/crypto v0.62.0
