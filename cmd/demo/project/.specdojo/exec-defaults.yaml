verify: [sh check.sh]
protect: [agent.sh]
