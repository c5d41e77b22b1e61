package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"sdj/hooks/install"
)

func claudeLauncher() launcher {
	return launcher{command: claudeCommand, complete: claudeBudget, guard: claudeGuard, needs: claudeNeeds}
}

func claudeCommand(r request) Launch {
	argv := r.withModel("claude", "-p", "--output-format", "stream-json", "--verbose")
	var web, allowed []string
	if r.mayBrowse() {
		web = []string{"WebSearch", "WebFetch"}
	}
	if r.readOnly() {
		tools := append([]string{"Read", "Grep", "Glob"}, web...)
		argv = append(argv, "--permission-mode", "dontAsk", "--tools", strings.Join(tools, ","))
	} else {
		argv = append(argv, "--permission-mode", "acceptEdits")
		for _, prefix := range r.shellPrefixes() {
			allowed = append(allowed, claudeShellRule(prefix.String()))
		}
	}
	if allowed = append(allowed, web...); len(allowed) > 0 {
		argv = append(append(argv, "--allowedTools"), allowed...)
	}
	return Launch{Argv: argv}
}

func claudeShellRule(prefix string) string {
	// A bracket would end the rule and turn the rest into more rules.
	if i := strings.IndexAny(prefix, "()"); i >= 0 {
		return "Bash(" + prefix[:i] + "*)"
	}
	return "Bash(" + prefix + " *)"
}

// claudeBudget passes on what may still be spent, unless a template sets a lower
// cap. A wrapper script gets nothing, since its arguments are its own.
func claudeBudget(j Job, l *Launch) {
	const flag = "--max-budget-usd"
	at := programAt(l.Argv, "claude")
	if j.BudgetUSD <= 0 || at < 0 {
		return
	}
	own, _ := option(l.Argv, flag)
	if limit, err := strconv.ParseFloat(own, 64); err == nil && limit <= j.BudgetUSD {
		return
	}
	l.Argv = addOption(l.Argv, at, flag, strconv.FormatFloat(j.BudgetUSD, 'f', -1, 32))
}

// claudeGuard joins a template's own --settings, since claude takes only one.
func claudeGuard(j Job, l *Launch, checkout string) error {
	const flag = "--settings"
	at := programAt(l.Argv, "claude")
	if at < 0 {
		return nil
	}
	own, named := option(l.Argv[at:], flag)
	content, inFile := []byte(own), named && !strings.HasPrefix(strings.TrimSpace(own), "{")
	if inFile {
		if !filepath.IsAbs(own) {
			own = filepath.Join(checkout, own)
		}
		var err error
		if content, err = os.ReadFile(own); err != nil {
			return err
		}
	}
	settings, err := install.ClaudeForRun(content)
	if err != nil {
		return fmt.Errorf("%s %s: %w", flag, own, err)
	}
	if inFile { // it may hold keys, which do not belong in a process list
		settings = l.addFile(j.tempFile("settings.json"), settings)
	}
	l.Argv = addOption(withoutOption(l.Argv, at, flag), at, flag, settings)
	return nil
}
