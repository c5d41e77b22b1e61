package main

import "fmt"

const (
	backlogConfig = `project_name: bench
default_status: To Do
statuses: [To Do, In Progress, Done]
task_prefix: task
remote_operations: false
check_active_branches: false
auto_commit: false
`
	backlogTask = `---
id: TASK-%d
title: %s
status: %s
created_date: '2026-01-01 12:00'
dependencies: []
---

## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
%s
<!-- SECTION:DESCRIPTION:END -->
`
)

func backlog(args ...string) []peer {
	return []peer{{name: "Backlog.md", program: "node_modules/.bin/backlog", slow: true, prepare: func(l *lab) (call, error) {
		dir, err := l.backlog()
		return call{dir: dir, args: args}, err
	}}}
}

// buildBacklog writes the files itself: one command for each task would take hours.
func (l *lab) buildBacklog() (string, error) {
	dir, err := l.newRepo()
	if err != nil {
		return "", err
	}
	random := newRandom(l.seed)
	err = writeFiles(dir, map[string]string{"backlog/config.yml": backlogConfig})
	for i := 1; i <= l.tasks && err == nil; i++ {
		title, status := sentence(random, 6), "To Do"
		if i > l.tasks/2 {
			status = "Done"
		}
		err = writeFiles(dir, map[string]string{
			fmt.Sprintf("backlog/tasks/task-%d - %s.md", i, title): fmt.Sprintf(backlogTask, i, title, status, sentence(random, 30)),
		})
	}
	return dir, err
}
