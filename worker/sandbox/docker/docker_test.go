package docker_test

import (
	"testing"

	"assay/internal/testenv"
	"assay/worker/sandbox/sandboxtest"
)

func TestContract(t *testing.T) { sandboxtest.Contract(t, testenv.Docker(t)) }
