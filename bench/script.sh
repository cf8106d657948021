#!/bin/bash
# Verifies tasks and grades their edits one after another with plain dotnet commands, one package folder and the build servers on.
# Each argument is a task's folder. CLEAN is -x to start each build from a clean checkout, or empty to keep bin and obj.
set -u

check_out() { git checkout --quiet --force "$1" && git clean --quiet --force -d $CLEAN; }

# gold_tests takes the real change's tests.
gold_tests() { [ ! -s "$task/gold" ] || git restore --source "$head" --staged --worktree --pathspec-from-file "$task/gold" --pathspec-file-nul; }

# run_tests NAME TIMES builds the test projects and runs them.
run_tests() {
	cp -r "$task/adapted/." .
	local n=0 project framework how
	while IFS=$'\t' read -r project framework; do
		n=$((n + 1))
		dotnet build "$project" --framework "$framework" || continue
		how=("$project" --logger trx)
		if grep -qs Microsoft.Testing.Platform global.json; then
			how=(--project "$project" --report-trx)
			! grep -qs '"xunit.v3' "$(dirname "$project")/obj/project.assets.json" || how[2]=--report-xunit-trx
		fi
		for run in $(seq "$2"); do
			dotnet test "${how[@]}" --no-build --framework "$framework" --results-directory "$task/results/$1/$n/$run"
		done
	done <"$task/projects"
}

# fetch_packs restores a blank project, since a PackageDownload of the repository's own keeps its restore from fetching the targeting packs.
fetch_packs() {
	echo "<Project Sdk='Microsoft.NET.Sdk'><PropertyGroup><TargetFramework>$1</TargetFramework></PropertyGroup></Project>" >"$task/blank.csproj"
	dotnet restore "$task/blank.csproj"
}

for task; do
	read -r repo base head <"$task/commits"
	cd "/workspace/$repo" || exit
	cp "$task/targets" "$CustomAfterDirectoryBuildTargets.new"
	cmp -s "$CustomAfterDirectoryBuildTargets"{.new,} || mv "$CustomAfterDirectoryBuildTargets"{.new,}
	! git grep --quiet '<PackageDownload' "$head" || fetch_packs "$(cut -f 2 "$task/projects" | head -n 1)"
	check_out "$head" && run_tests head 3
	# Both sides of a verification are trusted, so one is built over the other.
	CLEAN='' check_out "$base" && gold_tests && run_tests base 3
	for edit in "$task"/edits/*; do
		check_out "$base" && git apply --index "$edit" && gold_tests && run_tests "${edit##*/}" 1
	done
done >/tmp/log 2>&1
exit 0
