// Command git-sdj works through a graph of tasks with coding agents.
package main

import (
	"os"

	"sdj/cmd/internal/cli"
	"sdj/protect/confine"
)

func main() {
	confine.Main()
	os.Exit(cli.Main(os.Args[1:]))
}
