// Package migrations holds the ledger's schema. A released file is never edited: add the next one.
package migrations

import "embed"

// Files are the goose migrations.
//
//go:embed *.sql
var Files embed.FS
