package main

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"

	"assay/internal/fault"
	"assay/worker/feed"
)

// readFeeds returns the worker's NuGet configuration, or "", and whether its feeds replace a repository's.
func readFeeds() (file string, replace bool, err error) {
	file, given := os.Getenv("ASSAY_NUGET_CONFIG"), os.Getenv("ASSAY_NUGET_MODE")
	mode := strings.ToLower(strings.TrimSpace(given))
	if mode != "" && mode != "add" && mode != "replace" {
		return "", false, fault.Inputf("ASSAY_NUGET_MODE must be add or replace, not %q", given)
	}
	return file, mode == "replace", nil
}

// checkFeeds tries each of the worker's feeds.
func checkFeeds(ctx context.Context) []finding {
	f := finding{Name: "NuGet feed"}
	file, replace, err := readFeeds()
	if err != nil {
		return []finding{f.is(statusFailed, err.Error(), "correct it, or unset it")}
	}
	config, err := feed.Load(file)
	if err != nil {
		return []finding{f.is(statusWarning, err.Error(), "correct the file, or unset the variable")}
	}
	feeds := config.Feeds()
	if len(feeds) == 0 {
		return []finding{f.is(statusWarning, file+" lists no feed", "add one to its <packageSources>")}
	}
	role := "; a repository's own feeds come on top"
	if replace {
		role = "; a repository's own feeds are not used"
	}
	findings := make([]finding, len(feeds))
	var tried sync.WaitGroup
	for i, one := range feeds {
		tried.Go(func() {
			switch err := feed.Try(ctx, one); {
			case err == nil:
				findings[i] = f.is(statusOK, one.String()+" answers"+role, "")
			case errors.Is(err, feed.ErrCredentials) && len(config.Passwords) > 0:
				findings[i] = f.is(statusOK, one.String()+" answers; only a restore tries its credentials"+role, "")
			case errors.Is(err, feed.ErrCredentials):
				findings[i] = f.is(statusWarning, one.String()+" asks for credentials", "add <packageSourceCredentials> to ASSAY_NUGET_CONFIG")
			default:
				findings[i] = f.is(statusWarning, one.String()+" does not answer: "+err.Error(),
					"check the network and HTTPS_PROXY, or set ASSAY_NUGET_CONFIG to a NuGet.Config with feeds that are in reach")
			}
		})
	}
	tried.Wait()
	return findings
}
