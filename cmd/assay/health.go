package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/internal/term"
)

func readyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "health URL",
		Short: "Check whether a server or a worker is ready",
		Long: `Use this as a container's health check: it exits with 0 if the process is ready. It requests /readyz, unless
the URL has a path, and needs no token.`,
		Example: "  assay health http://127.0.0.1:7420",
		Args:    arguments(1, 1, "the URL of `assay serve`, or of `assay worker --listen`"), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			u, err := url.Parse(args[0])
			if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
				return fault.Inputf("%q is not a URL such as http://%s", args[0], defaultListen)
			}
			if strings.Trim(u.Path, "/") == "" {
				u.Path = "/readyz"
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), 5*time.Second)
			defer cancel()
			request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
			if err != nil {
				return err
			}
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				return fmt.Errorf("not ready: %w", err)
			}
			defer response.Body.Close()
			body, _ := io.ReadAll(io.LimitReader(response.Body, 200))
			said := term.Line(strings.TrimSpace(string(body)))
			if response.StatusCode != http.StatusOK {
				return fmt.Errorf("not ready: %s", said)
			}
			fmt.Println(said)
			return nil
		},
	}
}
