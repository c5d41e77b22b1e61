package schema

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestChoicesAndBoundsComeFromTheReaders(t *testing.T) {
	keys := Of("exec-defaults").Properties
	if got := keys["sandbox"].Properties["mode"].Enum; !slices.Equal(got, []string{"auto", "require", "off"}) {
		t.Errorf("sandbox.mode is one of %q", got)
	}
	if *keys["parallel"].Minimum != 1 || *keys["max_repairs"].Minimum != 0 {
		t.Error("parallel starts at 1 and max_repairs at 0")
	}
}

func TestEveryKeyOfTheGuardIsDescribed(t *testing.T) {
	reader := regexp.MustCompile(`("\w+":)\s+(?:value|each|p\.section)\(`)
	for _, name := range []string{"guard", "rules"} {
		source, _ := os.ReadFile("../config/" + name + ".go")
		described, _ := json.Marshal(Of(name))
		keys := reader.FindAllStringSubmatch(string(source), -1)
		if len(keys) == 0 {
			t.Errorf("found no keys in config/%s.go", name)
		}
		for _, key := range keys {
			if !strings.Contains(string(described), key[1]) {
				t.Errorf("the %s schema lacks %s", name, key[1])
			}
		}
	}
}
