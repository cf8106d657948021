#!/usr/bin/env bash
# Builds the job image, unless the engine has it. Where no registry answers, or with
# ASSAY_IMAGE_FROM=packages, its base is put together on this machine from Debian, conda-forge and
# npm, and Fuse is left out. Arguments go to docker build.
set -euo pipefail
cd "$(dirname "$0")/.."

recipe=deploy/job.Dockerfile
image=assay-job:$({ sha256sum "$recipe" 2>/dev/null || shasum -a 256 "$recipe"; } | cut -c1-12)

say() { echo "$*" >&2; }
pin() { sed -n "s/^ARG $1=//p" "$recipe" | tr -d '"'; }
present() { docker image inspect "$1" >/dev/null 2>&1; }
build() { docker build --force-rm --tag "$image" "$@" - <"$recipe" >&2; }

debian() {
	local tar=$tools/debian-12.tar
	if [ ! -f "$tar" ]; then
		mmdebstrap --quiet --variant=apt --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/doc/*' \
			--dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
			--include=git,ca-certificates,libicu72,libstdc++6,libssl3 bookworm "$work/new.tar"
		mv "$work/new.tar" "$tar"
	fi
	cp "$tar" "$work/base.tar"
}

conda() { micromamba create --yes --quiet --prefix "$work/$1" --override-channels --channel conda-forge "$2" >&2; }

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

tools_from_npm() {
	npm install --silent --no-audit --no-fund --prefix "$work/root/opt/npm" "@colbymchenry/codegraph@$(pin CODEGRAPH)" \
		"@ast-grep/cli@$(pin AST_GREP)" "@anthropic-ai/claude-code@$(pin CLAUDE_CODE)" >&2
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
	mkdir -p "$work/root/usr/share" "$work/root/opt"
	for part in debian dotnet tools_from_npm; do
		$part &
		parts+=($!)
	done
	for part in "${parts[@]}"; do wait "$part" || failed=1; done
	((!failed))
	tar --append --file "$work/base.tar" --owner=0 --group=0 --mode=a+rX,go-w --directory "$work/root" ./usr/share/dotnet ./opt/npm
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
base=assay-base:$(for name in DOTNET_SDK DOTNET_RUNTIMES CODEGRAPH AST_GREP CLAUDE_CODE; do pin $name; done | cksum | cut -d' ' -f1)
present "$base" || import_base "$base"
build --quiet --network=none --build-arg "BASE=$base" --build-arg={PACKAGES,DOTNET_SDK,DOTNET_RUNTIMES,CODEGRAPH,AST_GREP,CLAUDE_CODE,FUSE}= "$@"
