members:
  - {nickname: sam, type: human, email: sam@example.com}
  - nickname: opus
    type: agent
    provider: claude
    mode: edit
    proficiency: expert
    priority: 1
    capabilities: [web_search]
  - {nickname: second, type: agent, provider: codex, mode: review, disabled: false}
  - {nickname: script, type: agent, provider: custom, mode: [edit, review], command: [./tools/agent.sh]}
