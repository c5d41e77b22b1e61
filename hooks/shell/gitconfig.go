package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"sdj/hooks/shell/argv"
)

// gitConfig reads the settings of one call, and passes them on to what it starts, as Git does.
func (f frame) gitConfig(global argv.Args) map[string]string {
	config := map[string]string{}
	settings := strings.Fields(strings.ReplaceAll(f.scope.exported("GIT_CONFIG_PARAMETERS"), "'", ""))
	for i := 0; ; i++ {
		key := f.scope.exported("GIT_CONFIG_KEY_" + strconv.Itoa(i))
		if key == "" {
			break
		}
		settings = append(settings, key+"="+f.scope.exported("GIT_CONFIG_VALUE_"+strconv.Itoa(i)))
	}
	inherited, _ := f.scope.get("git settings")
	settings = slices.Concat(inherited.values, settings, global.Values("-c --config-env"))
	f.scope.set("git settings", settings...)
	for _, setting := range settings {
		f.spend(len(setting))
		key, value, _ := strings.Cut(setting, "=")
		config[strings.ToLower(key)] = value
	}
	return config
}

func isFalse(value string) bool { return argv.Set("false no off 0").Has(strings.ToLower(value)) }

func (g gitCall) writesConfig() bool {
	syntax := gitSyntax(g.sub)
	syntax.Leading = true // after the name comes its value, even if that is -1 or --list
	a := syntax.Parse(g.words)
	if a.Has("-l --list --get --get-all --get-regexp --get-urlmatch --get-color --get-colorbool") || argv.Set("get list").Has(a.Operand(0)) {
		return false
	}
	return len(a.Operands) > 1 || a.Operand(0) == "edit" || a.Has("-e --edit --add --unset --unset-all --replace-all --remove-section --rename-section")
}

// checkGlobalConfig is for a command that writes the user's configuration, wherever the line has put that.
func (f frame) checkGlobalConfig() {
	if file := f.scope.exported("GIT_CONFIG_GLOBAL"); file != "" {
		f.change(written, file)
		return
	}
	home := f.variable("HOME")
	f.reportIf(!f.container && (home == f.ctx.Home || !f.isTemporary(home)), ruleGlobalConfig)
}

func (g gitCall) checkConfig() {
	if !g.writesConfig() {
		return
	}
	if g.Has("--global") {
		g.checkGlobalConfig()
	}
	g.reportIf(g.Has("--system") && !g.container, ruleGlobalConfig)
	g.change(written, g.homeRelative(g.Value("-f --file")))
	if i := slices.IndexFunc(g.Operands, func(key string) bool { return strings.EqualFold(key, "core.hooksPath") }); i >= 0 && i+1 < len(g.Operands) {
		g.reportIf(g.Operand(i+1) == "" || g.Operand(i+1) == "/dev/null" || g.isTemporary(g.Operand(i+1)), ruleSkipHooks)
	}
}

// forcesPush reports whether the call's own settings make a push to some remote a forced one.
func (g gitCall) forcesPush() bool {
	for key, value := range g.config {
		if strings.HasPrefix(key, "remote.") && (path.Ext(key) == ".push" && strings.HasPrefix(value, "+") || path.Ext(key) == ".mirror" && !isFalse(value)) {
			return true
		}
	}
	return false
}

func (f frame) isGlobalGitConfig(full string) bool {
	switch path.Base(full) {
	case ".gitconfig":
		return path.Dir(full) == f.ctx.Home || full == "/root/.gitconfig"
	case "gitconfig":
		return strings.HasSuffix(full, "/etc/gitconfig") && !within(full, f.ctx.Project) && !f.isTemporary(full)
	case "config":
		return full == f.ctx.Home+"/.config/git/config" || full == f.variable("XDG_CONFIG_HOME")+"/git/config" && !f.isTemporary(full)
	}
	return false
}
