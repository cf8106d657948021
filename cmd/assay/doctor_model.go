package main

import (
	"context"
	"os"

	"assay/worker/gateway"
)

// checkKey says whether there is a key. It neither prints nor sends it.
func checkKey(context.Context) finding {
	f := finding{Name: "model key"}
	upstream, err := gateway.FromEnvironment()
	switch {
	case err != nil:
		return f.is(statusWarning, err.Error(), "correct it, or unset it")
	case upstream == nil:
		return f.is(statusWarning, "none; claude arms need one, except with --rehearse", "set "+gateway.KeyVariable+" or "+gateway.KeyFileVariable)
	}
	detail := "in " + gateway.KeyVariable
	if os.Getenv(gateway.KeyVariable) == "" {
		detail = "in the file that " + gateway.KeyFileVariable + " names"
	}
	if os.Getenv(gateway.URLVariable) != "" {
		detail += ", for the API at " + gateway.URLVariable
	}
	return f.is(statusOK, detail+"; not tried", "")
}
