package main

import (
	"context"
	"errors"
	"sync"

	"assay/worker/feed"
)

// checkFeeds tries each of the worker's feeds.
func (a *app) checkFeeds(ctx context.Context) []result {
	f := result{Name: "NuGet feed"}
	file := a.env.NuGetConfig
	replace, err := a.env.ReplaceFeeds()
	if err != nil {
		return []result{f.is(statusFailed, err.Error(), "correct it, or unset it")}
	}
	config, err := feed.Load(file)
	if err != nil {
		return []result{f.is(statusWarning, err.Error(), "correct the file, or unset the variable")}
	}
	feeds := config.Feeds()
	if len(feeds) == 0 {
		return []result{f.is(statusWarning, file+" lists no feed", "add one to its <packageSources>")}
	}
	role := "; a repository's own feeds are used too"
	if replace {
		role = "; a repository's own feeds are not used"
	}
	results := make([]result, len(feeds))
	var tried sync.WaitGroup
	for i, one := range feeds {
		tried.Go(func() {
			switch err := feed.Try(ctx, one); {
			case err == nil:
				results[i] = f.is(statusOK, one.String()+" answers"+role, "")
			case errors.Is(err, feed.ErrCredentials) && len(config.Passwords) > 0:
				results[i] = f.is(statusOK, one.String()+" answers; its credentials are tested only by a restore"+role, "")
			case errors.Is(err, feed.ErrCredentials):
				results[i] = f.is(statusWarning, one.String()+" asks for credentials", "add <packageSourceCredentials> to ASSAY_NUGET_CONFIG")
			default:
				results[i] = f.is(statusWarning, one.String()+" does not answer: "+err.Error(),
					"check the network and HTTPS_PROXY, or set ASSAY_NUGET_CONFIG to a NuGet.Config with reachable feeds")
			}
		})
	}
	tried.Wait()
	return results
}
