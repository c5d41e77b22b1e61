package cli

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

func TestGeneratedDocsAreCurrent(t *testing.T) {
	files := map[string][]string{"commands.md": {"help", "--manual=markdown"}}
	field, _ := reflect.TypeFor[schemaCmd]().FieldByName("File")
	for name := range strings.SplitSeq(field.Tag.Get("enum"), ",") {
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
			t.Errorf("%s has no Help method", e.Name)
		} else if _, examples, _ := strings.Cut(help.Help(), "Example"); !strings.Contains(examples, "git sdj "+e.Name) {
			t.Errorf("the help of %s has no example of it", e.Name)
		}
	}
}
