// Package step says what a step of a suite is, and has what the steps share: sessions, restores and rollouts.
package step

import (
	"context"

	"assay/proto"
	"assay/worker/agent"
	"assay/worker/arm"
	"assay/worker/attempt"
	"assay/worker/dotnet"
	"assay/worker/workspace"
)

// Func runs one attempt. An error that is no [attempt.Failure] loses it.
type Func func(context.Context, *Worker, *attempt.Attempt) (*proto.Outcome, error)

// Worker is what a step can use of the worker that runs it.
type Worker struct {
	Tools      *arm.Tools
	Workspaces *workspace.Manager
	// Dotnet has what the SDKs of all attempts share.
	Dotnet dotnet.SDK
	Agents *agent.Driver
}
