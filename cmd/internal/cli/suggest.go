package cli

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/alecthomas/kong"

	"sdj/cmd/internal/hint"
	"sdj/cmd/internal/view"
	"sdj/events"
	"sdj/gitcore"
)

// suggestCommand is what the completion scripts call, with the words typed so
// far, the last of which is being completed. Each line of the answer is a whole
// word, a tab and a description; or the one line ":files".
const suggestCommand = "__complete"

type suggester struct {
	app *App
	out *bufio.Writer
	// The word being completed is kept+partial, where kept is like "--needs=a,".
	kept, partial string
}

func suggest(app *App, words []string) error {
	if len(words) == 0 {
		return gitcore.Invalid("%s needs the word to complete, which may be empty", suggestCommand)
	}
	s := suggester{app: app, out: bufio.NewWriter(app.Stdout), partial: words[len(words)-1]}
	s.after(words[:len(words)-1])
	return s.out.Flush()
}

func (s *suggester) after(typed []string) {
	name, rest := splitCommand(typed)
	e, err := findCommand(name)
	if err != nil {
		return
	}
	parser, err := newParser(e, e.make(), kong.Embed(new(Globals)))
	if err != nil {
		return
	}
	node := parser.Model.Node
	pending, position := s.scan(node, rest)
	flagName, value, joined := strings.Cut(s.partial, "=")
	switch flag := valueFlag(node, flagName); {
	case pending != nil:
		s.values(name, pending.Value)
	case joined && flag != nil:
		s.kept, s.partial = flagName+"=", value
		s.values(name, flag.Value)
	case strings.HasPrefix(s.partial, "-"):
		s.flags(node)
	case position < len(node.Positional):
		s.values(name, node.Positional[position])
	case position > 0 && len(node.Positional) > 0 && node.Positional[len(node.Positional)-1].IsSlice():
		s.values(name, node.Positional[len(node.Positional)-1])
	}
}

// scan finds the project, the flag that awaits its value and the number of arguments.
func (s *suggester) scan(node *kong.Node, words []string) (pending *kong.Flag, position int) {
	s.app.Project = hint.DefaultProject
	for i, word := range words {
		if project, ok := strings.CutPrefix(word, "--project="); ok || i > 0 && words[i-1] == "--project" {
			s.app.Project = project
		}
		switch {
		case pending != nil:
			pending = nil
		case strings.HasPrefix(word, "-"):
			pending = valueFlag(node, word)
		default:
			position++
		}
	}
	return pending, position
}

func valueFlag(node *kong.Node, word string) *kong.Flag {
	for _, flag := range node.Flags {
		if !flag.IsBool() && (word == "--"+flag.Name || word == "-"+string(flag.Short)) {
			return flag
		}
	}
	return nil
}

func (s *suggester) flags(node *kong.Node) {
	for _, flag := range visibleFlags(node) {
		s.offer("--"+flag.Name, flag.Help)
		if flag.Tag.Negatable != "" {
			s.offer("--no-"+flag.Name, "")
		}
	}
}

func (s *suggester) values(command string, v *kong.Value) {
	if i := strings.LastIndex(s.partial, ","); i >= 0 && v.IsSlice() {
		s.kept, s.partial = s.kept+s.partial[:i+1], s.partial[i+1:]
	}
	switch {
	case v.Enum != "":
		offerAll(s, v.EnumSlice()...)
	case v.Name == "needs":
		s.tasks(nil)
	case v.Name == "id" && v.Flag == nil && command != "rule":
		s.tasks(statesFor(command))
	case v.Name == "command" && command == "help":
		for _, e := range commands() {
			s.offer(e.Name, e.Summary)
		}
	case v.Name == "project":
		offerAll(s, s.app.projects()...)
	case v.Name == "state":
		offerAll(s, events.Statuses()...)
	case v.Name == "mode":
		offerAll(s, events.ModeEdit, events.ModeReview)
	case v.Name == "proficiency":
		offerAll(s, events.Low, events.Normal, events.High, events.Expert)
	case v.Name == "member" || v.Name == "by":
		members, _ := s.app.members()
		for _, m := range members {
			s.offer(m.Nickname, string(m.Type))
		}
	case slices.Contains([]string{"file", "source", "path", "html"}, v.Name):
		fmt.Fprintln(s.out, ":files")
	}
}

// statesFor narrows the tasks to those that a command can act on.
func statesFor(command string) []events.Status {
	switch command {
	case "claim":
		return []events.Status{events.Todo}
	case "complete", "block":
		return []events.Status{events.Doing}
	case "unblock", "approve":
		return []events.Status{events.Blocked}
	case "resume", "land", "release":
		return []events.Status{events.Doing, events.Blocked}
	case "run", "cancel":
		return []events.Status{events.Todo, events.Doing, events.Blocked}
	case "reopen", "undo":
		return []events.Status{events.Done}
	}
	return nil
}

func (s *suggester) tasks(states []events.Status) {
	_ = s.app.View(func(state *events.State) error { // outside a repository there is nothing to offer
		for _, entry := range state.Entries(states...) {
			s.offer(entry.ID, entry.Title)
		}
		return nil
	})
}

func offerAll[T ~string](s *suggester, words ...T) {
	for _, word := range words {
		s.offer(string(word), "")
	}
}

func (s *suggester) offer(word, description string) {
	if strings.HasPrefix(word, s.partial) && !strings.ContainsFunc(word, needsQuotes) {
		fmt.Fprintf(s.out, "%s%s\t%.70s\n", s.kept, word, strings.Join(strings.Fields(view.Text(description)), " "))
	}
}

// needsQuotes keeps a nickname from putting shell syntax on the user's command line.
func needsQuotes(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-@+", r)
}
