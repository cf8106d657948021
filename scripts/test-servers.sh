#!/usr/bin/env bash
# Gives the engine assay-test-postgres and assay-test-nats, which the test of docker-compose.yml runs.
# They are the official images that the file names. Where no registry answers, or with
# ASSAY_IMAGE_FROM=packages, they are stand-ins: the job image with conda-forge's Postgres and go.mod's NATS.
set -euo pipefail
cd "$(dirname "$0")/.."

present() { docker image inspect "$1" >/dev/null 2>&1; }

# official VARIABLE TAG
official() {
	local image
	image=$(sed -n "s/.*\${$1:-\(.*\)}.*/\1/p" docker-compose.yml)
	docker pull --quiet "$image" >&2 && docker tag "$image" "$2"
}

stand_ins() {
	local base recipe=deploy/testdata/servers.Dockerfile image
	base=assay-job:$(sha256sum deploy/job.Dockerfile | cut -c1-12)
	image=assay-test-servers:$({ echo "$base"; go list -m github.com/nats-io/nats-server/v2; cat $recipe deploy/testdata/start-postgres; } | cksum | cut -d' ' -f1)
	if ! present "$image"; then
		work=$(mktemp -d)
		trap 'rm -rf "$work"' EXIT
		micromamba create --yes --quiet --prefix "$work/servers" --relocate-prefix /opt/servers --override-channels --channel conda-forge postgresql=17 wget >&2
		go build -ldflags '-s -w' -o "$work/servers/bin/" github.com/nats-io/nats-server/v2
		cp $recipe "$work/Dockerfile"
		cp deploy/testdata/start-postgres "$work/servers/bin/"
		chmod -R a+rX "$work/servers"
		docker build --quiet --force-rm --network=none --build-arg "BASE=$base" --tag "$image" "$work" >&2
	fi
	docker tag "$image" assay-test-postgres
	docker tag "$image" assay-test-nats
}

docker version >/dev/null 2>&1 || { echo "no Docker engine answers, so the servers' images are not built" >&2; exit 1; }
if [ "${ASSAY_IMAGE_FROM:-}" = packages ]; then
	stand_ins
elif ! { present assay-test-postgres && present assay-test-nats; }; then
	{ official ASSAY_POSTGRES_IMAGE assay-test-postgres && official ASSAY_NATS_IMAGE assay-test-nats; } || stand_ins
fi
