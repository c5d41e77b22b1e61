// Prints, among opencode's own events, what they leave out: whether it is still at work, and when it will retry.
export const SdjStatus = async () => {
  const working = new Set()
  let last
  return {
    event: async ({ event }) => {
      if (event.type !== "session.status") return
      const { sessionID, status } = event.properties
      if (status.type === "idle") working.delete(sessionID)
      else working.add(sessionID)
      const retry = status.type === "retry" ? { message: status.message, next: status.next, timestamp: Date.now() } : undefined
      const line = JSON.stringify({ type: "sdj_status", busy: working.size > 0, retry })
      if (line !== last) process.stdout.write(`${(last = line)}\n`)
    },
  }
}
