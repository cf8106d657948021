package sandbox_test

import (
	"testing"

	"assay/worker/sandbox"
	"assay/worker/sandbox/sandboxtest"
)

func TestProcesses(t *testing.T) { sandboxtest.Contract(t, sandbox.Processes{}) }
