package agent

// Program is Claude Code's.
//
// Deprecated: Each agent's CLI names its own.
const Program = "claude"
