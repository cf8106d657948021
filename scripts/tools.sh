#!/usr/bin/env bash
# Installs those of the named tools that are not on PATH into $ASSAY_TOOLS, a folder in the user's
# cache. It needs no root. The Makefile puts $ASSAY_TOOLS/bin on PATH.
set -euo pipefail

tools=${ASSAY_TOOLS:?set ASSAY_TOOLS to the folder to install into, or run this through make}
mkdir -p "$tools/bin"
export PATH="$tools/bin:$PATH"

has() { command -v "$1" >/dev/null; }

source "$(dirname "$0")/native.sh"

# Any dotnet or agent will not do: the sample needs SDK 10, and the tests know one version of each agent.
usable() {
	case $1 in
	dotnet) [[ $(dotnet --list-sdks 2>/dev/null) =~ (^|$'\n')10\. ]] ;;
	claude | codex | opencode) [ -x "$tools/bin/$1" ] && [[ $(readlink "$tools/bin/$1") == "$(folder_of "$1")"/* ]] ;;
	copilot) [ -d "$(folder_of copilot)" ] && grep -qsF "$(printf %q "$(folder_of copilot)")" "$tools/bin/copilot" ;;
	docker-compose) [[ $(docker-compose version --short 2>/dev/null) =~ ^(v?[2-9]|dev) ]] || docker compose version >/dev/null 2>&1 ;;
	sqlc) [ "$(sqlc version 2>/dev/null)" = v1.31.1 ] ;; # the generated files name the version
	*) has "$1" ;;
	esac
}

# from_conda SPEC PROGRAM...: fails where micromamba is absent, so that the caller can try another way.
from_conda() {
	local spec=$1 prefix="$tools/conda/$2" program
	shift
	has micromamba && micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$spec" >&2 || return
	for program; do ln -sf "$prefix/bin/$program" "$tools/bin/"; done
}

# from_npm TOOL [PROGRAM]
from_npm() {
	local name=${2:-$1} dir program
	has npm || from_conda "nodejs=$(pin NODE)" node npm || { echo "$1 needs Node.js and npm, or micromamba to install them" >&2; return 1; }
	unpack "$1" || return
	dir=$(folder_of "$1")
	rm -f "$tools/bin/$name"
	if [ "$name" = copilot ]; then
		printf '#!/usr/bin/env bash\nCOPILOT_AUTO_UPDATE=false COPILOT_PKG_CACHE_HOME=%q exec %q "$@"\n' "$dir" "$dir/copilot" >"$tools/bin/copilot"
		chmod 755 "$tools/bin/copilot"
		return
	fi
	for program in "$dir"/{,bin/,vendor/*/*/}"$name"; do
		[ -f "$program" ] && ln -s "$program" "$tools/bin/" && return
	done
}

install_dotnet() {
	local root=$tools/conda/dotnet/lib/dotnet
	if ! from_conda "dotnet=$(pin DOTNET_SDK)" dotnet; then
		root=$tools/dotnet
		curl -fsSL https://dot.net/v1/dotnet-install.sh | bash -s -- --install-dir "$root" --version "$(pin DOTNET_SDK)" --no-path >&2 || return
	fi
	ln -sf "$root/dotnet" "$tools/bin/"
}

install() {
	case $1 in
	codegraph | ast-grep | claude | codex | opencode | copilot) from_npm "$1" ;;
	rg) from_npm codex rg ;; # opencode would download it, and Codex brings one
	dotnet) install_dotnet ;;
	docker-compose) from_conda docker-compose=5.5.1 docker-compose ;;
	golangci-lint) from_conda golangci-lint=2.12.2 golangci-lint || GOBIN="$tools/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2 ;;
	buf) from_conda buf=1.66.0 buf || GOBIN="$tools/bin" go install github.com/bufbuild/buf/cmd/buf@v1.66.0 ;;
	# conda-forge has no sqlc. Without cgo, building it needs no C compiler.
	sqlc) CGO_ENABLED=0 GOBIN="$tools/bin" go install github.com/sqlc-dev/sqlc/cmd/sqlc@v1.31.1 ;;
	*) echo "no way to install $1 is known" >&2; return 1 ;;
	esac
}

status=0
for tool; do
	usable "$tool" && continue
	echo "installing $tool into $tools" >&2
	install "$tool" || { echo "could not install $tool" >&2; status=1; }
done
exit $status
