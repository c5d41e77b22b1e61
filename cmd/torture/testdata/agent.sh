#!/bin/sh
. "${0%/*}/common.sh"
edit="$SDJ_TASK attempt $SDJ_ATTEMPT process $$"

has limit && first && exit 75
: >"$SDJ_TASK.unfinished"

# Two clones may have worked on the task. Both sides of that conflict are kept.
if grep -qs '^[<=>]' "$work"; then
	grep -v '^[<=>]' "$work" >"$RECORDS/resolved.$$" && mv "$RECORDS/resolved.$$" "$work"
fi
echo "$edit" >>"$work"
has hang && ! calm && exec tail -f "$RECORDS/silence"
case ${SDJ_TASK%%-*} in
fail) exit 1 ;;
red) touch broken ;;
repair) if first; then touch broken; else rm -f broken; fi ;;
left | right) touch "${SDJ_TASK%%-*}.half" ;;
conflict) echo "$SDJ_TASK" >contested.txt ;;
overlap) echo "$edit" >dirty.txt ;;
protected) echo '{}' >package.json ;;
commit) "$REAL_GIT" commit -q --allow-empty -m "By the agent" || exit 1 ;;
config) "$REAL_GIT" config torture.by "$edit" || exit 1 ;;
child) tail -f "$RECORDS/silence" & ;;
esac
rm -f "$SDJ_TASK.unfinished"
echo "$edit" >>"$RECORDS/edits"
