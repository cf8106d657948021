package main

import (
	"cmp"
	"os"
	"path/filepath"
)

// findInstalledTools adds to the end of PATH the folder that the Makefile installs missing tools into.
func findInstalledTools() {
	home, _ := os.UserHomeDir()
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache"))
	bin := filepath.Join(cmp.Or(os.Getenv("ASSAY_TOOLS"), filepath.Join(cache, "assay", "tools")), "bin")
	if _, err := os.Stat(bin); err == nil && filepath.IsAbs(bin) && os.Getenv("PATH") != "" {
		_ = os.Setenv("PATH", os.Getenv("PATH")+string(os.PathListSeparator)+bin)
	}
}
