package agent

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"time"
)

const (
	opencodeReviewer = "sdj-review"
	opencodeSettings = "OPENCODE_CONFIG_CONTENT"
)

func opencodeLauncher() launcher {
	return launcher{command: opencodeCommand, guard: opencodeGuard, needs: opencodeNeeds, bypass: []string{"--auto"}}
}

func opencodeCommand(r request) Launch {
	// Only its log tells that it is waiting out a limit.
	argv := r.withModel("opencode", "run", "--format", "json", "--print-logs", "--log-level", "ERROR")
	if !r.readOnly() {
		return Launch{Argv: argv}
	}
	return Launch{Argv: append(argv, "--agent", opencodeReviewer), Env: []string{opencodeSettings + "=" + opencodeReviewSettings(r)}}
}

// opencodeReviewSettings defines an agent that can only read, since the
// built-in plan agent has a shell. These settings outrank a repository's.
func opencodeReviewSettings(r request) string {
	permission := `"*":"deny","read":"allow","grep":"allow","glob":"allow"` // later keys win
	if r.mayBrowse() {
		permission += `,"webfetch":"allow","websearch":"allow"`
	}
	settings := opencodeOwnSettings()
	settings["agent"] = json.RawMessage(`{"` + opencodeReviewer + `":{"mode":"primary","permission":{` + permission + `}}}`)
	merged, _ := json.Marshal(settings) // every part is valid JSON
	return string(merged)
}

// opencodeOwnSettings are those that the user has put in the environment.
func opencodeOwnSettings() map[string]json.RawMessage {
	var settings map[string]json.RawMessage
	if json.Unmarshal([]byte(os.Getenv(opencodeSettings)), &settings) != nil || settings == nil {
		settings = map[string]json.RawMessage{}
	}
	return settings
}

// opencodeNeeds leaves out the files of its settings and of its cache, which holds plugins.
func opencodeNeeds(home string, _ time.Time) Needs {
	xdg := func(variable, fallback string) string {
		return filepath.Join(cmp.Or(os.Getenv(variable), filepath.Join(home, fallback)), "opencode")
	}
	cache := xdg("XDG_CACHE_HOME", ".cache")
	return Needs{
		Dirs:  []string{xdg("XDG_DATA_HOME", ".local/share"), xdg("XDG_STATE_HOME", ".local/state"), filepath.Join(cache, "bin")},
		Locks: []string{xdg("XDG_CONFIG_HOME", ".config"), cache},
	}
}
