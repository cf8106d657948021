# The tools that npm has as native programs, for tools.sh and image.sh, which share one copy of each in $tools.

# The job image's recipe has the versions.
recipe=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/deploy/job.Dockerfile
pin() { sed -n "s/^ARG $1=//p" "$recipe" | tr -d '"'; }

# package_of NAME prints the package for this machine, or nothing for another kind of tool.
package_of() {
	local os
	os=$(uname -sm | tr 'A-Z ' a-z- | sed 's/x86_64/x64/; s/aarch64/arm64/')
	case $1 in
	codegraph) echo "@colbymchenry/codegraph-$os@$(pin CODEGRAPH)" ;;
	ast-grep) echo "@ast-grep/cli-$(echo "$os" | sed '/linux/s/$/-gnu/')@$(pin AST_GREP)" ;;
	claude) echo "@anthropic-ai/claude-code-$os@$(pin CLAUDE_CODE)" ;;
	codex) echo "@openai/codex@$(pin CODEX)-$os" ;;
	opencode) echo "opencode-$os@$(pin OPENCODE)" ;;
	copilot) echo "@github/copilot-$os@$(pin COPILOT)" ;;
	esac
}

# folder_of NAME prints where the tool's pinned version is, or will be.
folder_of() { echo "$tools/native/$(package_of "$1" | sed 's/.*@//')/$1"; }

# unpack NAME fills that folder, unless it is there. Copilot unpacks itself once more, which it would otherwise do in every job.
unpack() (
	dir=$(folder_of "$1")
	mkdir -p "${dir%/*}" && exec 9>"$dir.lock" || exit
	if command -v flock >/dev/null; then flock 9; fi # macOS has none, and builds no image from these folders
	[ -d "$dir" ] && exit
	new=$(mktemp -d "$dir.XXXXXX") && cd "$new" || exit
	trap 'rm -rf "$new"' EXIT
	archive=$(npm pack --loglevel=error "$(package_of "$1")") && tar -xzf "$archive" --no-same-owner || exit
	[ "$1" != copilot ] || env -i HOME="$new" COPILOT_PKG_CACHE_HOME="$new/package" package/copilot --no-auto-update --version >&2 || exit
	chmod -R a+rX package && mv package "$dir"
)
