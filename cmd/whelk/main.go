// Whelk runs bash scripts in a sandbox. See "whelk --help".
package main

import (
	"os"

	"github.com/whelk-sh/whelk/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
