// Package e2e tests Assay as its users meet it: through the built binary, on real servers.
package e2e

import (
	"testing"

	"assay/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
