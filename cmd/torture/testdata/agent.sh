#!/bin/sh
# A task's id starts with the way in which its agent behaves.
kind=${SDJ_TASK%-*}
edit="$SDJ_TASK attempt $SDJ_ATTEMPT process $$"
first() { mkdir "$RECORDS/first.$SDJ_TASK" 2>/dev/null; }

case $kind in
hang) [ -e "$RECORDS/calm" ] || exec tail -f "$RECORDS/silence" ;;
limit) first && exit 75 ;;
esac

echo "$edit" >>"$SDJ_TASK.txt"
case $kind in
fail) exit 1 ;;
red) touch broken ;;
repair) if first; then touch broken; else rm -f broken; fi ;;
left | right) touch "$kind.half" ;;
conflict) echo "$SDJ_TASK" >contested.txt ;;
overlap) echo "$edit" >dirty.txt ;;
protected) echo '{}' >package.json ;;
commit) "$REAL_GIT" commit -q --allow-empty -m "By the agent" || exit 1 ;;
config) "$REAL_GIT" config torture.by "$edit" || exit 1 ;;
child) tail -f "$RECORDS/silence" & ;;
esac
echo "$edit" >>"$RECORDS/edits"
