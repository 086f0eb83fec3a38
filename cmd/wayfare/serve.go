package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent"
	"github.com/wayfare-market/wayfare/agent/server"
	"github.com/wayfare-market/wayfare/internal/netguard"
)

// drainTimeout outlasts a wait for a turn, a page load and a run, so that stopping leaves no write's outcome unknown.
const drainTimeout = 100 * time.Second

func serveCommand(a *app) *cobra.Command {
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
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), listen) },
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:8403", "the loopback `address` to serve on")
	return cmd
}

func (a *app) serve(ctx context.Context, listen string) error {
	if !netguard.IsLoopbackURL("http://" + listen) {
		return fmt.Errorf("the local API listens on loopback only, since it can use your logins: give --listen 127.0.0.1:PORT, not %q", listen)
	}
	ag, err := a.agent()
	if err != nil {
		return err
	}
	token, tokenIn := os.Getenv("WAYFARE_TOKEN"), "WAYFARE_TOKEN"
	if token == "" {
		if token, err = ag.Token(); err != nil {
			return err
		}
		tokenIn = ag.TokenPath()
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", listen)
	if err != nil {
		return fmt.Errorf("%w: choose another port with --listen", err)
	}
	a.progress("Serving at http://%s, with the token in %s", listener.Addr(), tokenIn)
	service, stop := a.startService(ctx, ag)
	defer stop()
	server := &http.Server{Handler: service.Handler(ctx, token), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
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

// startService also starts the agent's background work. Calls are stopped as soon as ctx is done, so that no request holds up the exit.
func (a *app) startService(ctx context.Context, ag *agent.Agent) (_ *server.Service, stop func()) {
	service := server.New(ag)
	stopWork := ag.WorkInBackground(ctx, func(err error) { a.progress("wayfare: %v", err) })
	unwatch := context.AfterFunc(ctx, service.Close)
	return service, func() {
		unwatch()
		service.Close()
		ag.Close()
		stopWork()
	}
}
