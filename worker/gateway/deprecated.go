package gateway

// Books is a [Ledger].
//
// Deprecated: Use [Ledger].
type Books = Ledger

// Pass is a [Proxy].
//
// Deprecated: Use [Proxy].
type Pass = Proxy
