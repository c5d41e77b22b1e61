#!/bin/sh
# Takes the checkout in the current directory through a day's work: parallel tasks, a failed check,
# a failed hook, a conflict and its resume, a protected file, undo, sync, gc and the guard.
# The story installs this file as the pre-commit hook, wherever its repository keeps hooks.
set -eu
odd='sp ace/ünï 日本
"new line".txt'

case "${0##*/} ${1-}" in
pre-commit*)
	if git diff --cached -- repaired.txt | grep -q sloppy; then echo 'too sloppy' && exit 1; fi
	exit
	;;
*' check')
	if grep -qs wrong repaired.txt; then echo 'found it wrong' && exit 1; fi
	exit
	;;
*' agent')
	plan=$(cat)
	git log -1 --oneline && git status --short
	case "$SDJ_TASK $plan" in
	odd*) mkdir -p 'sp ace' && echo odd >"$odd" && ln -s 'sp ace' link && echo more >>kept.txt ;;
	repaired*'too sloppy'*) echo neat >repaired.txt ;;
	repaired*'found it wrong'*) echo sloppy >repaired.txt ;;
	repaired*) echo wrong >repaired.txt ;;
	left*'take both'* | right*'take both'*) echo both >shared.txt ;;
	left* | right*) echo "$SDJ_TASK" >shared.txt ;;
	protected*) mkdir -p 'sp ace' && echo {} >'sp ace/package.json' ;;
	esac
	exit
	;;
esac

set -x
exits() {
	want=$1 got=0 && shift
	"$@" || got=$?
	test "$got" = "$want"
}
has() { git sdj show "$1" --json | grep -q "\"$2\""; }
guard() { printf '{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"%s"}}' "$1" | git sdj guard 2>&1; }

mkdir -p .specdojo
echo "members: [{nickname: bot, type: agent, provider: custom, mode: edit, command: [sh, '$DAY', agent]}]" >.specdojo/agent-members.yaml
printf 'verify: [[sh, "%s", check]]\nmax_repairs: 2\n' "$DAY" >.specdojo/exec-defaults.yaml
echo start | tee kept.txt shared.txt >mine.txt
git -c core.safecrlf=false add -A
git commit -qm Configure
echo edited >mine.txt && echo untracked >untracked.txt
before=$(git status --porcelain -unormal)
branch=$(git symbolic-ref HEAD)

for id in left right odd repaired; do git sdj add "Do $id" --id $id; done
exits 4 git sdj run --parallel 4
loser=left && has left blocked || loser=right
has $loser conflict && has repaired hook_failed && has repaired verify_failed || exit 1
git sdj resume $loser --note 'take both'
grep both shared.txt
grep neat repaired.txt
grep odd "$odd"
test -L link

git sdj undo odd --reason 'not wanted'
test ! -e "$odd"
git sdj cancel odd --reason 'not wanted'

git sdj add 'Do too much' --id protected
exits 4 git sdj run
git sdj diff protected | grep package.json
git sdj gc
git sdj diff protected | grep package.json
git sdj fsck
git sdj doctor

git init -q --bare "$WORK/hub.git"
git remote add --mirror=push hub "$WORK/hub.git"
git sdj sync hub
test "$(git ls-remote hub refs/sdj/default/ledger | cut -f1)" = "$(git rev-parse refs/sdj/default/ledger)"

guard 'git reset --hard' | grep hard-reset
test -z "$(guard 'rm -rf build')"

test "$(git symbolic-ref HEAD)" = "$branch"
test "$(git status --porcelain -unormal)" = "$before"
test "$(cat mine.txt untracked.txt | xargs)" = 'edited untracked'
test -z "$(git stash list)"
git fsck --no-dangling
