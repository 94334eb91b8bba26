//go:build e2e

package rig

import (
	"fmt"
	"path/filepath"
)

// Agents names the CLIs that the rig can drive.
var Agents = []string{"claude", "codex", "gemini", "copilot", "opencode"}

// cli points an agent at the mock model, and turns off its approval prompts.
type cli struct {
	env []string
	// files go into the home folder.
	files map[string]string
	// argv reads the prompt from stdin and prints JSON.
	argv []string
	// askingArgv is argv with the hooks on, but shell commands not approved.
	askingArgv []string
}

func cliOf(agent, url, home, project string) cli {
	return map[string]cli{
		"claude": {
			env: []string{
				"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CONFIG_DIR=" + filepath.Join(home, ".claude"),
				"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1",
			},
			argv:       []string{"claude", "--allowedTools", "Bash,Edit", "-p", "--output-format", "json"},
			askingArgv: []string{"claude", "--permission-mode", "default", "-p"},
		},
		"codex": {
			env:        []string{"CODEX_HOME=" + filepath.Join(home, ".codex"), "RIG_KEY=dummy"},
			files:      map[string]string{".codex/config.toml": fmt.Sprintf(codexConfig, url, project)},
			argv:       []string{"codex", "exec", "--json", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "-s", "danger-full-access"},
			askingArgv: []string{"codex", "exec", "--dangerously-bypass-hook-trust", "-s", "read-only"},
		},
		"gemini": {
			env:        []string{"GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_CLI_TRUST_WORKSPACE=true"},
			files:      map[string]string{".gemini/settings.json": geminiSettings},
			argv:       []string{"gemini", "-m", "pro", "--yolo", "--output-format", "json"}, // a named model saves a routing call
			askingArgv: []string{"gemini", "-m", "pro", "--allowed-tools", "run_shell_command(ls)"},
		},
		"copilot": {
			env: []string{
				"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_PROVIDER_BASE_URL=" + url + "/v1",
				"COPILOT_PROVIDER_API_KEY=dummy", "COPILOT_MODEL=gpt-4.1", "COPILOT_ALLOW_ALL=true",
			},
			argv:       []string{"copilot", "--output-format", "json"},
			files:      map[string]string{".copilot/config.json": fmt.Sprintf(`{"trustedFolders": [%q]}`, project)},
			askingArgv: []string{"COPILOT_ALLOW_ALL=false", "copilot"},
		},
		"opencode": {
			env: []string{
				"OPENCODE_CONFIG_CONTENT=" + fmt.Sprintf(opencodeConfig, url), "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1",
				"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1", "npm_config_offline=true",
			},
			argv:       []string{"opencode", "run", "--format", "json"},
			askingArgv: []string{`OPENCODE_PERMISSION={"bash": "ask"}`, "opencode", "run"},
		},
	}[agent]
}

const codexConfig = `check_for_update_on_startup = false
model_provider = "rig"
model_providers.rig = { name = "rig", base_url = "%s/v1", env_key = "RIG_KEY", wire_api = "responses" }
features = { plugins = false, apps = false }
analytics.enabled = false
feedback.enabled = false
projects.%q.trust_level = "trusted"
`

const geminiSettings = `{
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false},
  "security": {"auth": {"selectedType": "gemini-api-key"}}
}`

const opencodeConfig = `{
  "autoupdate": false, "share": "disabled", "model": "rig/mock", "enabled_providers": ["rig"],
  "provider": {"rig": {"npm": "@ai-sdk/openai-compatible", "models": {"mock": {}}, "options": {"baseURL": "%s/v1", "apiKey": "dummy"}}}
}`
