#!/bin/sh
# Runs a command with no network but loopback, where the system can arrange that.
set -eu
ip=$(PATH=$PATH:/usr/sbin:/sbin command -v ip) || ip=false

# Anyone but root needs a user namespace for it, and gets their own ids back inside.
flags=-n restore=
if [ "$(id -u)" != 0 ]; then
	flags=-rn restore="unshare --map-user=$(id -u) --map-group=$(id -g)"
fi

isolated="\"\$0\" link set lo up && exec $restore \"\$@\""
if unshare $flags sh -c "$isolated" "$ip" true 2>/dev/null; then
	exec unshare $flags sh -c "$isolated" "$ip" "$@"
fi
echo "No network namespace here: only their settings and a refusing proxy keep the CLIs offline." >&2
exec "$@"
