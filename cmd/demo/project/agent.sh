# Stands in for a coding agent: the plan is on standard input, and the files are the work.
plan=$(cat)
sleep 1
mkdir -p ops
case $SDJ_TASK in
add) echo 'echo $(($1 + $2))' >ops/add.sh ;;
sub) echo 'echo $(($1 - $2))' >ops/sub.sh ;;
mul)
	case $plan in
	*'want 18'*) echo 'echo $(($1 * $2))' >ops/mul.sh ;; # the failed check is in the plan
	*) echo 'echo $(($1 + $2))' >ops/mul.sh ;;
	esac
	;;
manual) ls ops | sed 's/\.sh$//; s/^/- /' >MANUAL.md ;;
ci) mkdir -p .github/workflows && echo 'on: push' >.github/workflows/ci.yml ;;
esac
echo "SDJ-RESULT: {\"status\": \"done\", \"summary\": \"Finished $SDJ_TASK.\"}"
