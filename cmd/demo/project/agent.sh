# Stands in for a coding agent: the plan is on standard input, and the files are the work.
plan=$(cat)
step() { echo "$*" && sleep 0.6; }
case $SDJ_TASK in
ci) step 'Writing .github/workflows/ci.yml' ;;
manual) step 'Listing the operations in MANUAL.md' ;;
*)
	step 'Reading calc.sh to see how operations are called'
	[ "$SDJ_TASK" = add ] || step "Reading check.sh for what $SDJ_TASK must print"
	step "Writing ops/$SDJ_TASK.sh"
	;;
esac
mkdir -p ops
case $SDJ_TASK in
add) echo 'echo $(($1 + $2))' >ops/add.sh ;;
sub) echo 'echo $(($1 - $2))' >ops/sub.sh ;;
div) echo 'echo $(($1 / $2))' >ops/div.sh ;;
mod) echo 'echo $(($1 % $2))' >ops/mod.sh ;;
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
