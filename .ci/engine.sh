# A Docker engine of CI's own. It has a network namespace to itself, so its bridge and firewall rules
# touch nothing else. Its data stays on the machine, so the job image is built once.

engine_run=/run/assay-ci
engine_data=/var/lib/assay-ci-docker

engine_answers() { docker version >/dev/null 2>&1; }

# start_engine sets DOCKER_HOST, and has the engine stopped when the shell exits.
start_engine() {
	mkdir -p $engine_run $engine_data
	export DOCKER_HOST=unix://$engine_run/docker.sock
	if engine_answers; then # another run started it, and it is not ours to stop
		return
	fi
	echo '{}' >$engine_run/daemon.json
	unshare --net sh -c 'ip link set lo up && exec "$@"' sh dockerd --host "$DOCKER_HOST" --config-file $engine_run/daemon.json \
		--data-root $engine_data --exec-root $engine_run/exec --pidfile $engine_run/docker.pid >$engine_run/log 2>&1 &
	engine_pid=$!
	trap stop_engine EXIT
	trap 'exit 143' INT TERM
	for _ in {1..600}; do
		engine_answers && return
		kill -0 $engine_pid 2>/dev/null || break
		sleep 0.2
	done
	tail -n 30 $engine_run/log >&2
	echo "the Docker engine did not start" >&2
	return 1
}

stop_engine() {
	kill $engine_pid 2>/dev/null || true
	wait $engine_pid || true
}
