# Runs inside a container as: sh -c SCRIPT MARK PROGRAM COMMAND...
# It frames the command's standard output, as frame.go reads it, with what the engine does not tell.
command -v -- "$1" >/dev/null || { printf N; exit 127; }
shift
oom_kills() {
	assay_kills=0
	for assay_file in /sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control; do
		while read -r assay_key assay_value; do
			[ "$assay_key" = oom_kill ] && assay_kills=$assay_value
		done <"$assay_file"
	done
}
# The shell's own remarks, such as "Killed", are not the command's.
exec 3>&2 2>/dev/null
oom_kills
assay_before=$assay_kills
printf Y
(exec "$@" 2>&3 3>&-)
assay_status=$?
printf '\0%s' "$0"
oom_kills
[ "$assay_kills" = "$assay_before" ] || printf M
exit $assay_status
