#!/bin/sh
# Runs a small task graph in a temporary repository, with a script for an agent.
set -eu
demo=$(mktemp -d)
trap 'rm -rf "$demo"' EXIT

# Nothing of your own Git setup is read or written.
unset $(git rev-parse --local-env-vars) SDJ_TASK
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_NAME=Demo GIT_AUTHOR_EMAIL=demo@example.com GIT_COMMITTER_NAME=Demo GIT_COMMITTER_EMAIL=demo@example.com
export GIT_PAGER=cat

cp -R "$(dirname "$0")/project" "$demo/calc"
cd "$demo/calc"
git init -q -b main
git add -A
git commit -qm 'chore: start the calculator'

show() {
	printf '\n$ %s\n' "$*"
	"$@"
}

show git sdj import tasks.yaml
status=0
show git sdj run --parallel 3 || status=$?
if [ "$status" -ne 4 ]; then
	echo "demo: expected exit status 4, for the one blocked task, but got $status" >&2
	exit 1
fi
show git sdj status
show git sdj log
show git log --graph --oneline
show sh calc.sh mul 6 7

printf '\nThe demo repository is removed now. To try your own: make install PREFIX=~/.local, then git sdj init there.\n'
