package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/server"
	"github.com/wayfare-market/wayfare/internal/netguard"
)

// serveCommands serve agents and programs.
type serveCommands struct {
	term  *terminal
	home  *home.Home
	start func(context.Context) (_ *server.Service, stop func())
}

// drainTimeout is longer than a wait for the site's rate limit, a page load and a run together, so that stopping leaves
// no write's outcome unknown.
const drainTimeout = 100 * time.Second

func (g serveCommands) serveCommand() *cobra.Command {
	var listen string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the local REST API, and MCP over HTTP",
		Long: `Serve the local REST API, and MCP over HTTP.

GET /v1/openapi.json describes the API, and /mcp is the MCP server. Both need
WAYFARE_TOKEN as a bearer token or, if that is not set, the token in the
agent's home.`,
		Example: `  wayfare serve
  wayfare serve --listen 127.0.0.1:9000`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return g.serve(cmd.Context(), listen) },
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:8403", "the loopback `address` to serve on")
	return cmd
}

func (g serveCommands) serve(ctx context.Context, listen string) (err error) {
	if !netguard.IsLoopbackURL("http://" + listen) {
		return fmt.Errorf("the local API listens on loopback only, since it can use your logins: "+
			"give --listen 127.0.0.1:PORT, not %q", listen)
	}
	token, tokenIn := os.Getenv("WAYFARE_TOKEN"), "WAYFARE_TOKEN"
	if token == "" {
		if token, err = g.home.Token(); err != nil {
			return err
		}
		tokenIn = g.home.TokenPath()
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", listen)
	if err != nil {
		return fmt.Errorf("%w: choose another port with --listen", err)
	}
	g.term.progress("Serving at http://%s, with the token in %s", listener.Addr(), tokenIn)
	service, stop := g.start(ctx)
	defer stop()
	server := &http.Server{
		Handler: service.Handler(ctx, token), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	return server.Shutdown(ctx)
}
