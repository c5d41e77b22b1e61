package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sdj/testrepo"
)

// STA-001: every version opens a ledger of format 1. The bundle was written by
// git sdj and holds each kind of event and file; answers.json has what commands
// printed for it. Never make either anew. Output may gain fields.
func TestFormat1StillOpens(t *testing.T) {
	bundle, err := filepath.Abs("testdata/format1/ledger.bundle")
	if err != nil {
		t.Fatal(err)
	}
	answers, err := os.ReadFile("testdata/format1/answers.json")
	if err != nil || !gjson.ValidBytes(answers) {
		t.Fatalf("cannot read the answers: %v", err)
	}
	git := testrepo.In(t, t.TempDir(), testrepo.Env(t.TempDir())).Git
	check := func(command string, want gjson.Result) {
		t.Helper()
		requireFields(t, command, gjson.Parse(git(strings.Fields("sdj "+command+" --json")...)), want)
	}
	git("init", "-q", "-b", "main", "--object-format=sha1")
	git("commit", "-q", "--allow-empty", "-m", "Start")
	git("fetch", "-q", bundle, "refs/sdj/*:refs/sdj/*")
	frozen := git("rev-parse", "refs/sdj/default/ledger")
	for command, want := range gjson.ParseBytes(answers).ForEach {
		check(command.Str, want)
	}

	git("sdj", "add", "Announce it", "--id", "news", "--needs", "schema")
	git("sdj", "claim", "news")
	git("sdj", "release", "api")
	git("merge-base", "--is-ancestor", frozen, "refs/sdj/default/ledger")
	check("fsck", gjson.Parse(`{"tasks": 9, "events": 21, "problems": []}`))
	check("status", gjson.Parse(`{"counts": {"todo": 3, "doing": 2, "blocked": 0}}`))
}

// requireFields lets an object have more keys than want has, and nothing else differ.
func requireFields(t *testing.T, path string, got, want gjson.Result) {
	t.Helper()
	switch {
	case want.IsObject() && got.IsObject():
		fields := got.Map()
		for key, value := range want.Map() {
			requireFields(t, path+"."+key, fields[key], value)
		}
	case want.IsArray() && got.IsArray() && len(got.Array()) == len(want.Array()):
		for i, item := range got.Array() {
			requireFields(t, fmt.Sprint(path, ".", i), item, want.Array()[i])
		}
	case !got.Exists() || got.Type != want.Type || got.String() != want.String():
		t.Errorf("%s is %s, want %s", path, got.Raw, want.Raw)
	}
}
