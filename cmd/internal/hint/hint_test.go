package hint

import "testing"

func TestOnlySuggestedCommandsGetTheProject(t *testing.T) {
	for text, want := range map[string]string{
		"use `git sdj land a` or `git sdj run`":  "use `git sdj --project p land a` or `git sdj --project p run`",
		"git sdj run is slow; upgrade git sdj x": "",
		"`git sdj sync --project q`":             "",
		"see `git sdj help run`":                 "",
	} {
		if want == "" {
			want = text
		}
		if got := Message("p", Message("p", text)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for project, want := range map[string]string{"p": "git sdj --project p run", "default": "git sdj run", "": "git sdj run", "a; b": "git sdj run"} {
		if got := Command(project, "git sdj run"); got != want {
			t.Errorf("project %q: got %q", project, got)
		}
	}
}
