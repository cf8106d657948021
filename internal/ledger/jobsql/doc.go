// Package jobsql has the statements that change a job's state, which sqlc compiles from transitions.sql.
// docs/architecture.md has the table of states. Only the ledger uses this package.
//
// A statement that is sent in a batch is declared :exec even if it returns rows, which its caller reads from the batch.
package jobsql
