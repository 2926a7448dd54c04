module github.com/whelk-sh/whelk

go 1.26
