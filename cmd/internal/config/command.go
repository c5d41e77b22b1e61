package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sdj/cmd/internal/textfile"
	"sdj/gitcore"

	"mvdan.cc/sh/v3/syntax"

	"sdj/hooks/shell"
)

// Command is a program and its arguments. It is started without a shell.
type Command []string

const (
	useAShell = "list the commands one by one, or write sh -c '...'"
	// maxBrackets bounds the nesting, and so the stack, of the shell parser.
	maxBrackets = 1000
)

var (
	errOperator = errors.New("CFG-001: commands run without a shell, so an operator (&&, ||, |, ;, >, <, &) " +
		"or a second line would skip part of this one; " + useAShell)
	errExpansion = errors.New("CFG-001: commands run without a shell, so $NAME, $(...) and `...` are not expanded; " +
		"put the text in single quotes to pass it as it is, or write sh -c '...'")

	operator = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([&|;]+|[0-9&]?(>>?|<{1,3})(&[0-9-]|/dev/null)?)$`)
	})
	plainWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w@%+=:,./-]+$`) })
)

// UnmarshalList takes the words as they are, but for a leading ~/ and leading
// NAME=value words, which are handed to env.
func (c *Command) UnmarshalList(words []string) error {
	if len(words) == 0 || strings.TrimSpace(words[0]) == "" {
		return errors.New("CFG-001: the command is empty; name a program")
	}
	if words[0][0] == '-' || slices.Equal(words, []string{"test"}) {
		return fmt.Errorf("CFG-001: %.40q is an argument, not a command; each entry of a list of commands is a whole one, as in [make test, make lint]", words[0])
	}
	for i, word := range words {
		if operator().MatchString(word) {
			return errOperator
		}
		if strings.HasPrefix(word, "~/") {
			home, err := os.UserHomeDir()
			if err != nil {
				return fmt.Errorf("expand ~: %w", err)
			}
			words[i] = home + word[1:]
		}
	}
	if name, _, assigns := strings.Cut(words[0], "="); assigns && syntax.ValidName(name) {
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(word, "=") }) {
			return errors.New("CFG-001: the command only sets variables; put them in front of the program that needs them")
		}
		words = slices.Insert(words, 0, "env")
	}
	*c = words
	return nil
}

// UnmarshalText splits a line into words by the shell's rules of quoting.
func (c *Command) UnmarshalText(text []byte) error {
	line := strings.TrimSpace(string(text))
	if strings.Count(line, "(")+strings.Count(line, "{") > maxBrackets {
		return fmt.Errorf("CFG-001: the command has more than %d brackets; move it into a script", maxBrackets)
	}
	// Behind a program's name, assignments and keywords are ordinary words.
	file, err := syntax.NewParser().Parse(strings.NewReader(": "+line), "")
	if parseErr, ok := errors.AsType[syntax.ParseError](err); ok {
		err = errors.New(parseErr.Text)
	}
	if err != nil {
		return fmt.Errorf("CFG-001: cannot split the command into words (%w); check its quotes, or write it as a list", err)
	}
	first := file.Stmts[0]
	call, simple := first.Cmd.(*syntax.CallExpr)
	if !simple || len(file.Stmts) > 1 || len(first.Redirs) > 0 || first.Semicolon.IsValid() {
		return errOperator
	}
	words := make([]string, len(call.Args)-1)
	for i, arg := range call.Args[1:] {
		if words[i], err = unquote(arg.Parts, ""); err != nil {
			return err
		}
	}
	return c.UnmarshalList(words)
}

func unquote(parts []syntax.WordPart, escapable string) (string, error) {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word.WriteString(shell.Unescape(part.Value, escapable))
		case *syntax.SglQuoted:
			if part.Dollar {
				return "", errExpansion
			}
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			inner, err := unquote(part.Parts, shell.EscapableInQuotes)
			if err != nil {
				return "", err
			}
			word.WriteString(inner)
		default:
			return "", errExpansion
		}
	}
	return word.String(), nil
}

// refuseJoinedCommands finds commands on lines of their own without their dashes.
// YAML joins those into one, and `npm run lint npm test` passes without a test.
func refuseJoinedCommands(doc *textfile.Document, source string) error {
	unquoted := strings.NewReplacer(`'`, "", `"`, "", `\`, "").Replace
	fields, _ := doc.Fields("") // decoding reports what is wrong with them
	for _, field := range fields {
		var value string
		if field.Key != "verify" && field.Key != "setup" || field.Value.IsList() || field.Decode(&value) != nil {
			continue
		}
		if !strings.Contains(value, "\\\n") && !json.Valid([]byte(source)) && !strings.Contains(unquoted(source), unquoted(strings.TrimSpace(value))) {
			return field.At.Errorf("CFG-001: the lines of %s would be joined into one command; start each command with \"- \"", field.Key)
		}
	}
	return nil
}

// String spells the command as one would type it into a shell.
func (c Command) String() string {
	words := make([]string, len(c))
	for i, word := range c {
		if words[i] = word; !plainWord().MatchString(word) {
			words[i] = gitcore.ShellWord(word)
		}
	}
	return strings.Join(words, " ")
}
