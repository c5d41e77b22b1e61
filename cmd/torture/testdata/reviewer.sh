#!/bin/sh
. "${0%/*}/common.sh"

verdict=pass
if has rejected || { has doubted && first; }; then
	verdict=fail
elif has meddled && ! calm; then
	echo "by the reviewer" >>"$work"
else
	cat "$work" >>"$RECORDS/reviewed"
fi
echo "SDJ-RESULT: {\"verdict\": \"$verdict\", \"summary\": \"Read it\"}"
