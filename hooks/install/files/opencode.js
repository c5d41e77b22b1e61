// Written by `git sdj hooks install`. It puts opencode's tool calls to the guard.
import { spawnSync } from "node:child_process"

const guarded = ["bash", "write", "edit", "multiedit", "patch", "apply_patch", "task"]

export const SdjGuard = async ({ directory }) => {
  // Returns whether the guard refused, and what it has to say.
  const guard = (input, output) => {
    if (!guarded.includes(input.tool)) return {}
    const [program, ...words] = process.env.SDJ_BINARY ? [process.env.SDJ_BINARY] : ["git", "sdj"]
    const payload = JSON.stringify({ cwd: directory, input, output })
    const run = spawnSync(program, [...words, "guard"], { input: payload, cwd: directory, encoding: "utf8", timeout: 60000 })
    if (run.status !== 0) return { refused: true, text: run.stderr || `git sdj guard failed: ${run.error ?? run.signal}` }
    return { text: JSON.parse(run.stdout.trim() || "{}").hookSpecificOutput?.additionalContext }
  }
  return {
    "tool.execute.before": async (input, output) => {
      const { refused, text } = guard(input, output)
      if (refused) throw new Error(text)
    },
    "tool.execute.after": async (input, output) => {
      const { text } = guard(input, output)
      if (text) output.output += `\n\n${text}`
    },
  }
}
