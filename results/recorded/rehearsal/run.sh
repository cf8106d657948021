#!/bin/sh
# Rehearses 100 tasks × 2 arms × 2 rollouts with injected stalls: run.sh [flags of `assay run`]
# It needs assay and claude on PATH. The repositories are made up, and `dotnet` here is a stand-in.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$here/sweep.yaml" "$here/server" "$work"
cd "$work"

export GIT_AUTHOR_DATE=2024-01-01T00:00:00Z GIT_COMMITTER_DATE=2024-01-01T00:00:00Z
commit() { git add --all && git -c user.name=Assay -c user.email=assay@localhost commit --quiet --message "$1"; }
echo repos: >corpus.yaml
for repo in 0 1 2 3 4 5 6 7 8 9; do
	echo "  - {name: repo$repo, url: repo$repo}" >>corpus.yaml
	mkdir -p repo$repo/src repo$repo/Lib.Tests
	cd repo$repo
	git init --quiet
	echo '<Project><PropertyGroup><IsTestProject>true</IsTestProject></PropertyGroup></Project>' >Lib.Tests/Lib.Tests.csproj
	commit "Start repository $repo"
	for change in 0 1 2 3 4 5 6 7 8 9; do
		name=Feature$repo$change
		echo "class $name {}" >src/$name.cs
		echo "class ${name}Tests {}" >Lib.Tests/${name}Tests.cs
		commit "Add the class $name to the library"
	done
	cd ..
done

PATH="$here:$PATH" ASSAY_REHEARSAL_STALL=0.1 assay run sweep.yaml --rehearse --sandbox process "$@"
