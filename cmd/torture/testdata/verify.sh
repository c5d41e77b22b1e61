#!/bin/sh -e
# Two halves pass alone and fail together, which only a merged tree can show.
if [ -e broken ] || { [ -e left.half ] && [ -e right.half ]; }; then exit 1; fi

# Name the files as they are on disk, without touching the repository under test.
export GIT_DIR="$RECORDS/trees.git" GIT_WORK_TREE=. GIT_INDEX_FILE="$RECORDS/index.$$"
"$REAL_GIT" add -A
"$REAL_GIT" write-tree >>"$RECORDS/passed"
