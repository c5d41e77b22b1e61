package cli

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"sdj/cmd/internal/schema"
)

func TestGeneratedDocsAreCurrent(t *testing.T) {
	files := map[string][]string{"commands.md": {"help", "--manual=markdown"}}
	for _, name := range schema.Names() {
		files["schemas/"+name+".json"] = []string{"schema", name}
	}
	for file, args := range files {
		var want bytes.Buffer
		if err := dispatch(newApp(nil, &want, &want), args); err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile("../../../docs/" + file); !bytes.Equal(got, want.Bytes()) {
			t.Errorf("docs/%s is stale; run `make docs`", file)
		}
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, e := range commands() {
		help, ok := e.make().(kong.HelpProvider)
		if !ok {
			t.Errorf("%s has no Help method", e.name)
		} else if _, examples, _ := strings.Cut(help.Help(), "Example"); !strings.Contains(examples, "git sdj "+e.name) {
			t.Errorf("the help of %s has no example of it", e.name)
		}
	}
}
