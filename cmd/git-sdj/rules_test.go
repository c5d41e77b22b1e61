package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestEveryRuleIsListedAndTested(t *testing.T) {
	const id = `\b(?:SEC|STA|GIT|RET|CFG|SEL|EXE|HOOK)-\d{3}\b`
	ruleID, ruleRow := regexp.MustCompile(id), regexp.MustCompile(`(?m)^\| (`+id+`) \|.*`)
	testLink := regexp.MustCompile(`\]\(\.\./([^)]+(?:_test\.go|\.txtar))\)`)
	tree := os.DirFS(filepath.Join("..", ".."))
	read := func(name string) string {
		content, err := fs.ReadFile(tree, name)
		if err != nil {
			t.Error(err)
		}
		return string(content)
	}

	listed := map[string]bool{}
	for _, row := range ruleRow.FindAllStringSubmatch(read("docs/rules.md"), -1) {
		rule, links := row[1], testLink.FindAllStringSubmatch(row[0], -1)
		listed[rule] = true
		if len(links) == 0 {
			t.Errorf("docs/rules.md links no test of %s", rule)
		}
		for _, link := range links {
			if !strings.Contains(read(link[1]), rule) {
				t.Errorf("docs/rules.md links %s, which does not name %s", link[1], rule)
			}
		}
	}

	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "testdata"):
			return fs.SkipDir
		case entry.IsDir() || filepath.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		for _, rule := range ruleID.FindAllString(read(name), -1) {
			if !listed[rule] {
				t.Errorf("%s names %s, which docs/rules.md lacks", name, rule)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
