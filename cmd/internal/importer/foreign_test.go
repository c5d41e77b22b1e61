package importer

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sdj/events"
)

// TestMain seeds the property tests; -rapid.seed=0 draws new cases.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

func readText(text string) (Result, error) { return Read("-", strings.NewReader(text), Options{}) }

func TestSamplesOfOtherTools(t *testing.T) {
	type row struct {
		ID    string
		State events.Status
		Needs []string
	}
	var expected map[string][]row
	if raw, err := os.ReadFile("testdata/foreign/expected.json"); err != nil || json.Unmarshal(raw, &expected) != nil || len(expected) == 0 {
		t.Fatal("cannot read expected.json", err)
	}
	for name, want := range expected {
		result, err := Read("testdata/foreign/"+name, nil, Options{})
		var got []row
		for _, d := range result.Drafts {
			got = append(got, row{d.ID, d.State, append([]string{}, d.Needs...)})
		}
		slices.SortFunc(got, func(a, b row) int { return strings.Compare(a.ID, b.ID) })
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, want)
		}
	}
}

// requireSound holds a mended backlog to what the ledger asks (STA-001).
func requireSound(t rapid.TB, drafts []events.Draft) {
	index := map[string]int{}
	for i, d := range drafts {
		index[strings.ToLower(d.ID)] = i
		if events.CheckID(d.ID) != nil || d.Title == "" || len(d.Title) > 4096 || d.Priority < 0 {
			t.Fatalf("invalid task %+v", d)
		}
	}
	if len(index) != len(drafts) {
		t.Fatal("an id is repeated")
	}
	left := slices.Clone(drafts)
	for placed := map[string]bool{}; len(left) > 0; {
		before := len(left)
		left = slices.DeleteFunc(left, func(d events.Draft) bool {
			placed[d.ID] = !slices.ContainsFunc(d.Needs, func(id string) bool { return !placed[id] })
			return placed[d.ID]
		})
		if len(left) == before {
			t.Fatalf("a cycle or a missing need among %+v", left)
		}
	}
}

func TestAnyTangleIsMended(t *testing.T) {
	id := rapid.SampledFrom([]string{"a", "A", "b", "c", "d", "e", "f", "../x", "nul", "é"})
	title := rapid.SampledFrom([]string{"", "t", strings.Repeat("é", 3000)})
	rapid.Check(t, func(t *rapid.T) {
		ids, text := rapid.SliceOfNDistinct(id, 1, 10, rapid.ID).Draw(t, "ids"), ""
		for _, own := range ids {
			text += fmt.Sprintf(`{"id":%q,"title":%q,"dependencies":[{"type":"blocks","depends_on_id":%q},{"type":"parent-child","depends_on_id":%q}]}`+"\n",
				own, title.Draw(t, "title"), id.Draw(t, "need"), id.Draw(t, "parent"))
		}
		result, err := readText(text)
		if err != nil || len(result.Drafts) != len(ids) {
			t.Fatal(len(result.Drafts), err)
		}
		requireSound(t, result.Drafts)
	})
}

func TestWideStepsShareAMilestone(t *testing.T) {
	var text strings.Builder
	for i := range 400 {
		if i%200 == 0 {
			text.WriteString("## Phase\n")
		}
		fmt.Fprintf(&text, "- [ ] T%03d [P] Work\n", i)
	}
	result, err := readText(text.String())
	if err != nil || len(result.Drafts) != 401 {
		t.Fatal(len(result.Drafts), err)
	}
	if gate := result.Drafts[400]; !gate.Milestone || len(gate.Needs) != 200 || !slices.Equal(result.Drafts[399].Needs, []string{gate.ID}) {
		t.Errorf("got %+v before %+v", gate, result.Drafts[399])
	}
}

func TestExportImportsBack(t *testing.T) {
	pieces := []string{"\n", "\n", "\n", " ", "a", "b", "\t", "\r", "\x00", "\x1b", "\u0085", "\u2028", "\ufeff", "😀", "\"", "\\", "#", ": ", "- [ ] T001 x", "```", "---", "<!--", " ! ", "null", "|"}
	text := rapid.Map(rapid.SliceOf(rapid.SampledFrom(pieces)), func(s []string) string { return strings.Join(s, "") })
	rapid.Check(t, func(t *rapid.T) {
		task := events.NewTask("t" + text.Draw(t, "title"))
		task.ID, task.Body = rapid.SampledFrom([]string{"1.10", "null", "007"}).Draw(t, "id"), text.Draw(t, "body")
		task.Paths, task.Priority, task.Human = []string{text.Draw(t, "path")}, rapid.IntRange(0, 3).Draw(t, "priority"), rapid.Bool().Draw(t, "human")
		file := File{[]Exported{{task, events.Done}}}
		var asYAML bytes.Buffer
		WriteYAML(&asYAML, file)
		asJSON, _ := json.Marshal(file)
		for _, written := range []string{asYAML.String(), string(asJSON)} {
			if got, err := readText(written); err != nil || !reflect.DeepEqual(got.Drafts, []events.Draft{{Task: task, State: events.Done}}) {
				t.Fatalf("%s\ngave %+v, %v", written, got, err)
			}
		}
	})
}

func FuzzReaders(f *testing.F) {
	for _, name := range []string{"beads.jsonl", "gh-issues.json", "speckit-tasks.md", "taskmaster-tagged.json", "backlog/tasks/task-2 - Convert-units.md", "../tasks.yaml"} {
		raw, err := os.ReadFile("testdata/foreign/" + name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(raw))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, format := range append(Formats(), "") {
			if result, err := Read("-", strings.NewReader(text), Options{Format: format}); err == nil && result.Format != formatNative {
				requireSound(t, result.Drafts)
			}
		}
	})
}

func TestNeedsInAnIssue(t *testing.T) {
	for body, want := range map[string]string{
		"**Blocked by:** #1, #2, and #3. See #4":          "gh-1 gh-2 gh-3",
		"Depends on https://example.com/o/r/issues/1, #2": "gh-1 gh-2",
		"Depends on #1\n\n- [ ] #2":                       "gh-1",
		"Depends on:\n- [x] #1 the schema\n- #2\n\n#3":    "gh-1 gh-2",
		"## Depends on\n\n#1 and a/b#2":                   "gh-1 a/b#2",
		"<!-- depends on #1 -->\n~~~\nblocked by #2\n~~~": "",
	} {
		if got := strings.Join(needsInIssue(body, "https://example.com/o/r/issues/9"), " "); got != want {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

func TestSpellingsOfAnExport(t *testing.T) {
	got, err := readText("```json\n[{\"Number\": 21.0, \"TITLE\": \"Show ``` in text\", \"state\": \"closed\"}]\n```\n")
	if err != nil || len(got.Drafts) != 1 || got.Drafts[0].ID != "gh-21" || got.Drafts[0].State != events.Done {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestSpellingsOfAFrontMatterList(t *testing.T) {
	for _, value := range []string{"\n  - task-1", "\n- task-1", " [task-1]", " 'task-1'", " task-1 # why", " task-1"} {
		if got := splitFields("assignee: @me\nDependencies:" + value + "\nid: x\n").list("dependencies"); !slices.Equal(got, []string{"task-1"}) {
			t.Errorf("%q: got %q", value, got)
		}
	}
}

// The file is what gh 2.102.0 printed for a stand-in server. One of gh-3's blockers is another repository's #1.
func TestLinksBetweenIssues(t *testing.T) {
	raw, err := os.ReadFile("testdata/foreign/gh-links.json")
	if err != nil {
		t.Fatal(err)
	}
	ownURL := regexp.MustCompile(`(?m), "url": "[^"]*"(},?)$`)
	for _, text := range []string{string(raw), ownURL.ReplaceAllString(string(raw), "$1")} {
		result, err := readText(strings.Replace(text, `"totalCount": 2`, `"totalCount": 51`, 1))
		var got []string
		for _, d := range result.Drafts {
			got = append(got, fmt.Sprint(d.ID, d.Needs, d.Milestone))
		}
		notes := strings.Join(result.Notes, "\n")
		if err != nil || fmt.Sprint(got) != "[gh-3[gh-2] false gh-2[] false gh-1[gh-2 gh-3] true]" ||
			!strings.Contains(notes, "x/y/issues/1") || !strings.Contains(notes, "only 2 of the 51") {
			t.Errorf("got %v, %v; notes:\n%s", got, err, notes)
		}
	}
}

func TestCopiesOfAParentAreBounded(t *testing.T) {
	result, err := readText("- [ ] Parent\n  " + strings.Repeat("x", maxContextBytes) + "\n" + strings.Repeat("  - [ ] Child\n", 10_000))
	size := 0
	for _, d := range result.Drafts {
		size += len(d.Body)
	}
	if err != nil || size < maxCopiedBytes/2 || size > maxCopiedBytes+1<<20 {
		t.Errorf("%d bytes, %v", size, err)
	}
}

func TestNotesAreBounded(t *testing.T) {
	result, err := readText("- [ ] Work\n" + strings.Repeat("Prose\n", maxNotes+7))
	if err != nil || len(result.Notes) != maxNotes+1 || !strings.HasPrefix(result.Notes[maxNotes], "7 more") {
		t.Errorf("%d notes, %v", len(result.Notes), err)
	}
}

func TestNeedsAreNotSoughtInWhatIsCut(t *testing.T) {
	long := strings.Repeat("x", maxBodyBytes)
	for _, text := range []string{
		`[{"number": 1, "body": "` + long + ` depends on #2"}, {"number": 2}]`,
		"- [ ] T1 [P] A\n  " + long + " depends on T2\n- [ ] T2 [P] B\n",
	} {
		if result, err := readText(text); err != nil || len(result.Drafts[0].Needs) > 0 || !strings.Contains(fmt.Sprint(result.Notes), "the body was cut") {
			t.Errorf("%.20s: got %q, %v", text, result.Notes, err)
		}
	}
}

func TestChecklistIDsIgnoreHowAnAccentIsEncoded(t *testing.T) {
	composed, _ := readText("- [ ] Caf\u00e9")
	if decomposed, err := readText("- [ ] Cafe\u0301"); err != nil || decomposed.Drafts[0].ID != composed.Drafts[0].ID {
		t.Errorf("got %+v and %+v, %v", composed, decomposed, err)
	}
}
