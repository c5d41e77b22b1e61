// Prints, among opencode's own events, what they leave out: whether it is still at work,
// when it will retry, and what its sub-agents use.
export const SdjStatus = async () => {
  const working = new Set()
  const subagents = new Set()
  let last
  const report = ({ sessionID, status }) => {
    if (status.type === "idle") working.delete(sessionID)
    else working.add(sessionID)
    const retry = status.type === "retry" ? { message: status.message, next: status.next, timestamp: Date.now() } : undefined
    const line = JSON.stringify({ type: "sdj_status", busy: working.size > 0, retry })
    if (line !== last) process.stdout.write(`${(last = line)}\n`)
  }
  return {
    event: async ({ event: { type, properties } }) => {
      const { info, part } = properties ?? {}
      if (type === "session.status") report(properties)
      if (type === "session.created" && info.parentID) subagents.add(info.id)
      if (type === "message.part.updated" && part.type === "step-finish" && subagents.has(part.sessionID)) {
        process.stdout.write(`${JSON.stringify({ type: "sdj_subagent_step", part })}\n`)
      }
    },
  }
}
