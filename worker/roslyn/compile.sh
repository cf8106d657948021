# Compiles the sources in the workspace into the folder $1, with the newest SDK's own compiler.
# That needs no project and no restore, and takes a fraction of a build's time.
set -eu
sdk=$(dotnet --list-sdks | tail -n 1)
version=${sdk%% *}
folder=${sdk#*\[}
compiler=${folder%\]}/$version/Roslyn/bincore
runtime=$(dotnet --list-runtimes | grep '^Microsoft.NETCore.App ' | tail -n 1)
runtime=${runtime#* }
folder=${runtime#*\[}
runtime=${runtime%% *}

for library in "${folder%\]}/$runtime"/System*.dll "$compiler/Microsoft.CodeAnalysis.dll" "$compiler/Microsoft.CodeAnalysis.CSharp.dll"; do
	printf -- '-reference:"%s"\n' "$library"
done >references.rsp
DOTNET_gcServer=0 dotnet "$compiler/csc.dll" -nologo -noconfig -nostdlib -optimize -warn:0 -out:"$1/helper.dll" @references.rsp ./*.cs

cat >"$1/helper.runtimeconfig.json" <<END
{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "$runtime"}, "configProperties": {
  "Assay.Sdk": "$version", "System.Globalization.Invariant": true, "System.GC.Concurrent": false, "System.Runtime.TieredPGO": false}}}
END
