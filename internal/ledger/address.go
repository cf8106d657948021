package ledger

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"assay/internal/fault"
)

var errAddress = fault.Inputf("the database URL must look like postgres://user:password@host:5432/database; " +
	"in a password, write / ? @ and %% as %%2F %%3F %%40 and %%25")

var (
	anyScheme = regexp.MustCompile(`^\s*[^\s=]*:/`)
	// validURL has no @ but the one after the password and those in a parameter's value.
	validURL = regexp.MustCompile(`^postgres(ql)?://([^@/]*@)?[^@?]*(\?([^@=&]*=[^&]*&?)*)?$`)
)

// parseAddress reads a URL or a list of keywords. Its errors quote nothing of either, and it refuses
// a URL in which a stray delimiter would turn part of the password into a host or a database's name.
func parseAddress(address string) (*pgxpool.Config, error) {
	if anyScheme.MatchString(address) && !validURL.MatchString(address) {
		return nil, errAddress
	}
	config, err := pgxpool.ParseConfig(address)
	if err == nil {
		return config, nil
	}
	cause, ok := errors.AsType[*pgconn.ParseConfigError](err)
	if !ok {
		return nil, errAddress
	}
	cause.ConnString = ""
	why := strings.TrimPrefix(cause.Error(), "cannot parse ``: ")
	if strings.HasPrefix(why, "failed to parse as") || why == "invalid port" {
		return nil, errAddress
	}
	return nil, fault.Inputf("read the database URL: %s", why)
}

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
