# A task's id lists how its agent, its reviewer and the hook behave.
has() { case -$SDJ_TASK in *-$1-*) ;; *) return 1 ;; esac; }
first() { mkdir "$RECORDS/first.$SDJ_PHASE.$SDJ_TASK" 2>/dev/null; }
calm() { [ -e "$RECORDS/calm" ]; }
work=$SDJ_TASK.txt
