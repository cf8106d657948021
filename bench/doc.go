// Package bench measures Assay beside what a user would otherwise use. Each benchmark runs both
// sides, and reports both and their ratio. It is a module of its own so that Assay does not depend on River.
package bench
