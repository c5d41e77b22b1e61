package gitcore

import (
	"slices"
	"strings"
)

// This file deals with the programs that the user's configuration has Git start
// in a checkout. They run unconfined, and an agent may have written there.

// disarm switches off the hooks that the configuration defines, and starts
// filters in the user's checkout, so that they load none of an agent's files.
func (c Checkout) disarm(cmd command) command {
	config, _ := c.repo.Config() // if it cannot be read, the command fails too
	for _, entry := range config {
		if name, isEvent := strings.CutSuffix(entry.Key, ".event"); isEvent && strings.HasPrefix(name, "hook.") {
			cmd = cmd.config(name + ".enabled=false")
		}
	}
	if c.repo.Root == "" || c.Dir == c.repo.Root {
		return cmd
	}
	for _, filter := range config.programs("filter.", "clean", "smudge", "process") {
		// LFS loads no code and has to know where it is, like a filter that may open the file.
		if !strings.HasPrefix(filter.Key, "filter.lfs.") && !strings.Contains(filter.Value, "%f") {
			cmd = cmd.config(filter.Key + `=cd "$SDJ_CHECKOUT" || exit; ` + filter.Value)
		}
	}
	return cmd.setenv("SDJ_CHECKOUT=" + c.repo.Root)
}

// Drivers lists the shell commands of the filters, the merge drivers and the hooks that the configuration defines.
func (c Config) Drivers() (commands []string) {
	for _, entry := range slices.Concat(c.programs("filter.", "clean", "smudge", "process"), c.programs("merge.", "driver"), c.programs("hook.", "command")) {
		commands = append(commands, entry.Value)
	}
	return commands
}

// programs lists the settings in force that have one of the names, in any subsection.
func (c Config) programs(section string, names ...string) Config {
	return slices.DeleteFunc(slices.Clone(c), func(entry ConfigEntry) bool {
		return !strings.HasPrefix(entry.Key, section) || !slices.Contains(names, entry.Key[strings.LastIndex(entry.Key, ".")+1:]) ||
			entry.Value == "" || entry.Value != c.Get(entry.Key)
	})
}
