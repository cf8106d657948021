package ledger

import (
	"context"

	"github.com/jackc/pgx/v5/pgconn"
)

// ServerVersion connects to a database and returns its server's version. Unlike [Open], it changes nothing.
func ServerVersion(ctx context.Context, url string) (string, error) {
	config, err := parseAddress(url)
	if err != nil {
		return "", err
	}
	conn, err := pgconn.ConnectConfig(ctx, &config.ConnConfig.Config)
	if err != nil {
		return "", err
	}
	version := conn.ParameterStatus("server_version")
	return version, conn.Close(ctx)
}
