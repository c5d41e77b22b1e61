members:
  - {nickname: script, type: agent, provider: custom, mode: edit, command: [sh, agent.sh]}
