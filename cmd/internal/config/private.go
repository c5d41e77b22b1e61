package config

import (
	"errors"
	"regexp"
	"strings"
	"sync"

	"sdj/cmd/internal/textfile"
	"sdj/protect"
)

// refuseSecrets holds CFG-002 for the whole text, since comments are committed too.
func refuseSecrets(name, text string) error {
	secret, found := protect.FindSecretIn([]byte(text))
	if !found {
		return nil
	}
	at := textfile.Pos{File: name, Line: secret.Line}
	return at.Errorf("CFG-002: a secret (%s) does not belong in configuration; remove it, "+
		"and let the agent take it from the environment or its own login", secret.Kind)
}

// homePath finds a path that starts at someone's home, also inside a word such
// as --config=/home/sam/x, but not a directory of that name further down.
var homePath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\s=:,"'(]|^-\w|file://)` +
		`(?:(?:/var|/usr|/mnt/\w)?/(?:home|Users)/([^/\s"']+)|/root(?:/|$)|~[a-z][\w.-]*/|[A-Za-z]:[\\/]+(?i:users)[\\/])`)
})

func refuseHomePath(value string) error {
	if !strings.ContainsAny(value, `/\`) {
		return nil
	}
	for _, match := range homePath().FindAllStringSubmatch(value, -1) {
		// These two belong to the machine, not to a person.
		if user := match[1]; user != "linuxbrew" && user != "Shared" {
			return errors.New("CFG-002: a path into one person's home directory works for nobody else; " +
				"use a path inside the repository, a program on PATH, or ~/")
		}
	}
	return nil
}
