package ledger

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// outageClasses are Postgres's classes of error that say nothing of a statement's data: connection, read-only standby, login,
// missing database, deadlock, schema or permission, lack of disk or memory, lock, shutdown, and input or output.
var outageClasses = []string{"08", "25", "28", "3D", "40", "42", "53", "55", "57", "58"}

// Outage reports whether an error is down to the database or the way there, so that the same call may succeed later.
func Outage(err error) bool {
	if errors.As(err, new(*pgconn.ConnectError)) {
		return true
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.SeverityUnlocalized != "ERROR" || slices.Contains(outageClasses, refusal.Code[:2])
	}
	return errors.As(err, new(net.Error)) || pgconn.SafeToRetry(err) || errors.Is(err, pgconn.ErrConnClosed) ||
		errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, context.Canceled)
}

// Refused reports whether Postgres itself has turned down what it was given, as it would again.
func Refused(err error) bool { return errors.As(err, new(*pgconn.PgError)) && !Outage(err) }

// Unreachable reports whether [Open] failed in a way that passes when Postgres comes up. A wrong password does not.
func Unreachable(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return strings.HasPrefix(refusal.Code, "57P") || refusal.Code == "53300" // starting, stopping, or full
	}
	return errors.As(err, new(*pgconn.ConnectError))
}

// wrap says what was being done when an error came. It returns nil for nil.
func wrap(doing string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", doing, err)
}
