#!/usr/bin/env bash
# Builds the job image, unless the engine has it. Where no registry answers, or with
# ASSAY_IMAGE_FROM=packages, its base is put together on this machine from Debian, conda-forge and
# npm, and Fuse is left out. Arguments go to docker build.
set -euo pipefail
cd "$(dirname "$0")/.."

source scripts/native.sh
image=assay-job:$({ sha256sum "$recipe" 2>/dev/null || shasum -a 256 "$recipe"; } | cut -c1-12)

say() { echo "$*" >&2; }
present() { docker image inspect "$1" >/dev/null 2>&1; }
build() { docker build --force-rm --tag "$image" "$@" - <"$recipe" >&2; }

packages=git,ca-certificates,libicu72,libstdc++6,libssl3,python3,python3-pip,python3-venv,ripgrep
npm_tools=(codegraph ast-grep claude codex opencode copilot)
pins=(DOTNET_SDK DOTNET_RUNTIMES NODE CODEGRAPH AST_GREP CLAUDE_CODE CODEX OPENCODE COPILOT)
sum() { cksum | cut -d' ' -f1; }

debian() {
	local tar
	tar=$tools/debian-12-$(sum <<<$packages).tar
	if [ ! -f "$tar" ]; then
		mmdebstrap --quiet --variant=apt --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/doc/*' \
			--dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
			--include=$packages bookworm "$work/new.tar"
		mv "$work/new.tar" "$tar"
	fi
	cp "$tar" "$work/base.tar"
}

conda() { micromamba create --yes --quiet --prefix "$work/$1" --override-channels --channel conda-forge "${@:2}" >&2; }

# conda-forge lags behind the pinned patches of the older runtimes, so it gives its newest of each line.
dotnet() {
	local root=$work/root/usr/share/dotnet version framework
	conda sdk "dotnet=$(pin DOTNET_SDK)"
	mv "$work/sdk/lib/dotnet" "$root"
	for version in $(pin DOTNET_RUNTIMES); do
		conda "$version" "dotnet-aspnetcore=${version%.*}"
		for framework in Microsoft.NETCore.App Microsoft.AspNetCore.App; do
			mv "$work/$version/lib/dotnet/shared/$framework/"* "$root/shared/$framework/"
		done
	done
}

from_conda() {
	dotnet
	conda root/opt/node --relocate-prefix /opt/node "nodejs=$(pin NODE)"
	rm -rf "$work/root/opt/node/"{conda-meta,include,share}
}

# Hard links, so that nothing is copied.
from_npm() {
	local name
	for name in "${npm_tools[@]}"; do
		unpack "$name"
		cp -al "$(folder_of "$name")" "$work/root/opt/tools/"
	done
}

import_base() {
	local program part parts=() failed=0
	for program in mmdebstrap micromamba npm; do
		command -v $program >/dev/null || { say "without a registry, the job image needs $program"; exit 1; }
	done
	tools=${ASSAY_TOOLS:?set ASSAY_TOOLS to a folder to work in, or run this through make}
	mkdir -p "$tools"
	work=$(mktemp -d "$tools/image.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	mkdir -p "$work/root/usr/share" "$work/root/opt/tools"
	for part in debian from_conda from_npm; do
		$part &
		parts+=($!)
	done
	for part in "${parts[@]}"; do wait "$part" || failed=1; done
	((!failed))
	tar --append --file "$work/base.tar" --owner=0 --group=0 --mode=a+rX,go-w --directory "$work/root" ./usr/share/dotnet ./opt/{node,tools}
	docker import --change 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' "$work/base.tar" "$1" >&2
}

docker version >/dev/null 2>&1 || { say "no Docker engine answers, so the job image is not built"; exit 1; }
if (($# == 0)) && present "$image"; then
	say "$image is there"
	exit
fi
if [ "${ASSAY_IMAGE_FROM:-}" != packages ] && { (($#)) || docker pull --quiet "$(pin BASE)" >&2; }; then
	build "$@"
	exit
fi

say "building $image from Debian, conda-forge and npm"
base=assay-base:$({ echo $packages; for name in "${pins[@]}"; do pin "$name"; done; } | sum)
present "$base" || import_base "$base"
for name in PACKAGES FUSE "${pins[@]}"; do set -- "--build-arg=$name=" "$@"; done
build --quiet --network=none --build-arg "BASE=$base" "$@"
