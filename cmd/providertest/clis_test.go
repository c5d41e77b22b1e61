//go:build providers

package providertest

import (
	"sdj/testrepo/mockmodel"
)

// cli is what the tests need to know of one agent CLI.
type cli struct {
	name string
	// env and files, which go below HOME, point it at the mock and switch off its
	// telemetry and updates. In both, {url} is the mock's address.
	env   []string
	files map[string]string
	// Calls of its tools. write creates a file that holds one line.
	read  func(file string) mockmodel.Step
	write func(file, line string) mockmodel.Step
	shell func(command string) mockmodel.Step
	// limitClass is the block reason for mockmodel.LimitedUntil, and tellsReset
	// whether the CLI passes the reset time on.
	limitClass string
	tellsReset bool
}

func clis() []cli {
	return []cli{{
		name: "claude",
		// With an API key in place of a token, claude knows no subscription limits.
		env:        []string{"ANTHROPIC_BASE_URL={url}", "CLAUDE_CODE_OAUTH_TOKEN=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
		read:       readTool("Read", "file_path"),
		write:      writeTool("Write", "file_path", "content"),
		shell:      shellTool("Bash"),
		limitClass: "session_limit", tellsReset: true,
	}, {
		name: "codex",
		env:  []string{"MOCK_API_KEY=dummy"},
		files: map[string]string{".codex/config.toml": `model = "gpt-5.5"
model_provider = "mock"
model_providers.mock = {name = "mock", base_url = "{url}/v1", env_key = "MOCK_API_KEY", wire_api = "responses"}
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
`},
		read: func(file string) mockmodel.Step { return codexShell("cat " + file) },
		write: func(file, line string) mockmodel.Step {
			return mockmodel.CallRaw("apply_patch", "*** Begin Patch\n*** Add File: "+file+"\n+"+line+"\n*** End Patch\n")
		},
		shell:      codexShell,
		limitClass: "session_limit", tellsReset: true,
	}, {
		name: "gemini",
		env:  []string{"GOOGLE_GEMINI_BASE_URL={url}", "GEMINI_API_KEY=dummy"},
		files: map[string]string{".gemini/settings.json": `{
			"model": {"name": "gemini-2.5-pro"},
			"security": {"auth": {"selectedType": "gemini-api-key"}},
			"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
			"privacy": {"usageStatisticsEnabled": false}}`},
		read: func(file string) mockmodel.Step {
			return mockmodel.Call("read_file", mockmodel.Args{"file_path": file})
		},
		write: func(file, line string) mockmodel.Step {
			return mockmodel.Call("write_file", mockmodel.Args{"file_path": file, "content": line + "\n"})
		},
		shell:      shellTool("run_shell_command"),
		limitClass: "session_limit", tellsReset: true,
	}, {
		name: "opencode",
		env:  []string{"OPENCODE_DISABLE_MODELS_FETCH=1"},
		files: map[string]string{".config/opencode/opencode.json": `{
			"model": "anthropic/claude-sonnet-4-5",
			"provider": {"anthropic": {"options": {"baseURL": "{url}/v1", "apiKey": "dummy"}}},
			"autoupdate": false, "share": "disabled"}`},
		read:       readTool("read", "filePath"),
		write:      writeTool("write", "filePath", "content"),
		shell:      shellTool("bash"),
		limitClass: "rate_limit", tellsReset: true,
	}, {
		name:       "copilot",
		env:        []string{"COPILOT_PROVIDER_BASE_URL={url}/v1", "COPILOT_PROVIDER_API_KEY=dummy", "COPILOT_MODEL=gpt-4.1", "COPILOT_OFFLINE=true"},
		read:       readTool("view", "path"),
		write:      writeTool("create", "path", "file_text"),
		shell:      shellTool("bash"),
		limitClass: "session_limit",
	}}
}

func readTool(tool, pathKey string) func(file string) mockmodel.Step {
	return func(file string) mockmodel.Step {
		return mockmodel.Call(tool, mockmodel.Args{pathKey: mockmodel.WorkDir + "/" + file})
	}
}

func writeTool(tool, pathKey, contentKey string) func(file, line string) mockmodel.Step {
	return func(file, line string) mockmodel.Step {
		return mockmodel.Call(tool, mockmodel.Args{pathKey: mockmodel.WorkDir + "/" + file, contentKey: line + "\n"})
	}
}

func shellTool(tool string) func(command string) mockmodel.Step {
	return func(command string) mockmodel.Step {
		return mockmodel.Call(tool, mockmodel.Args{"command": command, "description": "Run a command"})
	}
}

func codexShell(command string) mockmodel.Step {
	return mockmodel.Call("exec_command", mockmodel.Args{"cmd": command})
}
