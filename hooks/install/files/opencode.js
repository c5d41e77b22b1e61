// Written by `git sdj hooks install`. It puts opencode's tool calls to the guard, in Claude Code's form.
import { spawnSync } from "node:child_process"
import { resolve } from "node:path"

const tools = { bash: "Bash", write: "Write", edit: "Edit", multiedit: "MultiEdit", patch: "apply_patch", apply_patch: "apply_patch" }

export const SdjGuard = async ({ directory }) => {
  // Returns whether the guard refused, and what it has to say.
  const guard = (event, call, args, response) => {
    const [program, ...words] = process.env.SDJ_BINARY ? [process.env.SDJ_BINARY] : ["git", "sdj"]
    const input = JSON.stringify({
      hook_event_name: event,
      session_id: call.sessionID,
      cwd: resolve(directory, args.workdir ?? "."),
      tool_name: tools[call.tool],
      tool_input: {
        command: args.command ?? args.patchText,
        file_path: args.filePath,
        content: args.content,
        old_string: args.oldString,
        new_string: args.newString,
      },
      tool_response: response,
    })
    const run = spawnSync(program, [...words, "guard"], { input, cwd: directory, encoding: "utf8", timeout: 60000 })
    if (run.status !== 0) return { refused: true, text: run.stderr || `git sdj guard failed: ${run.error ?? run.signal}` }
    const reply = JSON.parse(run.stdout.trim() || "{}").hookSpecificOutput ?? {}
    // A plugin cannot ask the user, so a question refuses too.
    return { refused: Boolean(reply.permissionDecision), text: reply.permissionDecisionReason ?? reply.additionalContext }
  }
  return {
    "tool.execute.before": async (call, { args }) => {
      if (!tools[call.tool]) return
      const { refused, text } = guard("PreToolUse", call, args)
      if (refused) throw new Error(text)
    },
    "tool.execute.after": async (call, result) => {
      if (!tools[call.tool] || result.metadata?.exit) return
      const { text } = guard("PostToolUse", call, call.args ?? {}, { stdout: result.output })
      if (text) result.output += `\n\n${text}`
    },
  }
}
