package main

import (
	"os"
	"strconv"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/worker/agent"
	"assay/worker/gateway"
)

// agents returns what runs this worker's rollouts, with the model's key if there is one.
func agents(l *ledger.Ledger, warn func(string)) (*agent.Driver, error) {
	upstream, err := gateway.FromEnvironment()
	if err != nil {
		return nil, err
	}
	driver := &agent.Driver{Gateway: &gateway.Gateway{Upstream: upstream, Ledger: l, Warn: warn}, Store: l}
	if text := os.Getenv("ASSAY_REHEARSAL_STALL"); text != "" {
		if driver.StallShare, err = strconv.ParseFloat(text, 64); err != nil || !(driver.StallShare >= 0 && driver.StallShare <= 1) {
			return nil, fault.Inputf("ASSAY_REHEARSAL_STALL must be a share from 0 to 1, such as 0.1, not %q", text)
		}
	}
	return driver, nil
}
