package api

import (
	"context"
	"net/http"
	"time"
)

// A ConsoleLink signs its wallet in to the web console, once.
type ConsoleLink struct {
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expires_at"`
}

// ConsoleLink returns a new link for the wallet.
func (c Client) ConsoleLink(ctx context.Context) (ConsoleLink, error) {
	return signed[ConsoleLink](ctx, c, http.MethodPost, "/v1/console-links", nil)
}
