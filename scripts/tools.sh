#!/usr/bin/env bash
# Installs those of the named tools that are not on PATH into $ASSAY_TOOLS, a folder in the user's
# cache. It needs no root. The Makefile puts $ASSAY_TOOLS/bin on PATH.
set -euo pipefail

tools=${ASSAY_TOOLS:?set ASSAY_TOOLS to the folder to install into, or run this through make}
mkdir -p "$tools/bin"
export PATH="$tools/bin:$PATH"

has() { command -v "$1" >/dev/null; }

# The job image's recipe has the versions.
pin() { sed -n "s/^ARG $1=//p" "$(dirname "$0")/../deploy/job.Dockerfile"; }

# Any dotnet or claude will not do: the sample needs SDK 10, and the tests know one Claude Code.
usable() {
	case $1 in
	dotnet) [[ $(dotnet --list-sdks 2>/dev/null) =~ (^|$'\n')10\. ]] ;;
	claude) [ -x "$tools/bin/claude" ] && grep -qsF "\"version\": \"$(pin CLAUDE_CODE)\"" "$tools/npm/claude/node_modules/@anthropic-ai/claude-code/package.json" ;;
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

# from_npm PACKAGE PROGRAM
from_npm() {
	has npm || from_conda nodejs=22 node npm || { echo "$2 needs Node.js and npm, or micromamba to install them" >&2; return 1; }
	npm install --silent --no-audit --no-fund --prefix "$tools/npm/$2" "$1" >&2 && ln -sf "$tools/npm/$2/node_modules/.bin/$2" "$tools/bin/"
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
	codegraph) from_npm "@colbymchenry/codegraph@$(pin CODEGRAPH)" codegraph ;;
	ast-grep) from_npm "@ast-grep/cli@$(pin AST_GREP)" ast-grep ;;
	claude) from_npm "@anthropic-ai/claude-code@$(pin CLAUDE_CODE)" claude ;;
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
