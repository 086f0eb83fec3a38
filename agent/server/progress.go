package server

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A progress tells the caller how far a long operation has come.
type progress func(done, total int, message string)

type progressKey struct{}

// withProgress lets the operation behind a request report, if the host has asked for that.
func withProgress(ctx context.Context, request *mcp.CallToolRequest) context.Context {
	token := request.Params.GetProgressToken()
	if token == nil {
		return ctx
	}
	return context.WithValue(ctx, progressKey{}, progress(func(done, total int, message string) {
		// A host that has gone away is no reason to stop the work.
		_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
			ProgressToken: token, Progress: float64(done), Total: float64(total), Message: message,
		})
	}))
}

// progressOf returns the way to report to the caller of an operation. It is good only until the operation returns.
func progressOf(ctx context.Context) progress {
	if report, ok := ctx.Value(progressKey{}).(progress); ok {
		return report
	}
	return func(int, int, string) {}
}
