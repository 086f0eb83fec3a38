package main

import (
	"context"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"
)

func (g serveCommands) mcpCommand() *cobra.Command {
	var site string
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve MCP on standard input and output",
		Long: `Serve MCP on standard input and output.

An agent's host starts this itself, once wayfare setup has registered it.`,
		Example: `  wayfare mcp
  wayfare mcp --site example.com`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return g.serveMCP(cmd.Context(), site) },
	}
	cmd.Flags().StringVar(&site, "site", "", "serve only this `site`, with a tool for each of its skills")
	return cmd
}

func (g serveCommands) serveMCP(ctx context.Context, site string) error {
	service, stop := g.start(ctx)
	defer stop()
	server, err := service.MCPFor(site)
	if err != nil {
		return err
	}
	if isTerminal(g.term.stdin) {
		g.term.progress("Waiting for an MCP client on standard input. `wayfare setup` registers this command with your agents.")
	}
	err = server.Run(ctx, &mcp.IOTransport{Reader: io.NopCloser(g.term.stdin), Writer: unclosed{g.term.stdout}})
	if ctx.Err() != nil {
		return nil // A signal is how a host stops its server.
	}
	return err
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }
