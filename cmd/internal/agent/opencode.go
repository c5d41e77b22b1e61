package agent

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"sdj/hooks/install"
)

const (
	opencodeReviewer = "sdj-review"
	opencodeVariable = "OPENCODE_CONFIG_CONTENT"
)

//go:embed opencode_status.js
var opencodeStatusPlugin string

func opencodeLauncher() launcher {
	return launcher{command: opencodeCommand, guard: opencodeGuard, needs: opencodeNeeds, bypass: `--auto(=true)?`}
}

func opencodeCommand(r request) Launch {
	// Without plugins, only its log tells that it is waiting out a limit.
	argv := r.withModel("opencode", "run", "--format", "json", "--print-logs", "--log-level", "ERROR")
	if !r.readOnly() {
		return Launch{Argv: argv}
	}
	// The built-in plan agent has a shell. These settings outrank a repository's.
	permission := `"*":"deny","read":"allow","grep":"allow","glob":"allow"` // later keys win
	if r.mayBrowse() {
		permission += `,"webfetch":"allow","websearch":"allow"`
	}
	launch := Launch{Argv: append(argv, "--agent", opencodeReviewer)}
	settings := launch.opencodeSettings()
	settings["agent"] = json.RawMessage(`{"` + opencodeReviewer + `":{"mode":"primary","permission":{` + permission + `}}}`)
	launch.setOpencodeSettings(settings)
	return launch
}

// opencodeGuard also adds the plugin whose events opencodeReader follows.
func opencodeGuard(j Job, l *Launch, _ string) error {
	settings := l.opencodeSettings()
	var plugins []json.RawMessage
	_ = json.Unmarshal(settings["plugin"], &plugins) // there may be none
	add := func(name, source string) {
		address := url.URL{Scheme: "file", Path: l.addFile(j.tempFile(name), source)}
		plugins = append(plugins, json.RawMessage(strconv.Quote(address.String())))
	}
	add("sdj-guard.js", install.OpencodePlugin)
	if format, _ := option(l.Argv, "--format"); format == "json" {
		add("sdj-status.js", opencodeStatusPlugin)
	}
	settings["plugin"], _ = json.Marshal(plugins) // every part is valid JSON
	l.setOpencodeSettings(settings)
	return nil
}

// opencodeSettings are those that the launch would hand to opencode so far: ours, or else the user's.
func (l *Launch) opencodeSettings() (settings map[string]json.RawMessage) {
	content := os.Getenv(opencodeVariable)
	for _, entry := range l.Env {
		if ours, found := strings.CutPrefix(entry, opencodeVariable+"="); found {
			content = ours
		}
	}
	plain, err := hujson.Standardize([]byte(content + "\n")) // opencode allows comments
	if err != nil || json.Unmarshal(plain, &settings) != nil || settings == nil {
		return map[string]json.RawMessage{}
	}
	return settings
}

func (l *Launch) setOpencodeSettings(settings map[string]json.RawMessage) {
	content, _ := json.Marshal(settings) // every part is valid JSON
	l.Env = append(l.Env, opencodeVariable+"="+string(content))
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
