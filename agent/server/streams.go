package server

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// sessionless is the first version of MCP that has no sessions.
	sessionless = "2026-07-28"
	// sessionIdle outlasts a night, since not every host starts a new session by itself.
	sessionIdle = 24 * time.Hour
)

// streams serves MCP over Streamable HTTP. It makes each server when it is first asked for.
type streams struct {
	service  *Service
	stopping context.Context

	mu sync.Mutex
	// bySite has the main server under no name.
	bySite map[string]http.Handler
}

func (s *streams) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	handler, err := s.handler(r.PathValue("site"))
	if err != nil {
		fail(w, err)
		return
	}
	// These wait for notifications for ever, and would hold up a shutdown.
	if r.Method == http.MethodGet || r.Header.Get("Mcp-Method") == "subscriptions/listen" {
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(s.stopping, cancel)()
		r = r.WithContext(ctx)
	}
	handler.ServeHTTP(w, r)
}

func (s *streams) handler(site string) (_ http.Handler, err error) {
	if site != "" {
		if site, err = siteNamed(site); err != nil {
			return nil, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bySite[site] != nil {
		return s.bySite[site], nil
	}
	server, err := s.service.MCPFor(site)
	if err != nil {
		return nil, err
	}
	s.bySite[site] = streamable(server)
	return s.bySite[site], nil
}

// streamable has two handlers, since an older client can be asked a question only in a session, and a newer one has none.
func streamable(server *mcp.Server) http.Handler {
	get := func(*http.Request) *mcp.Server { return server }
	older := mcp.NewStreamableHTTPHandler(get,
		&mcp.StreamableHTTPOptions{SessionTimeout: sessionIdle, MaxRequestBodyBytes: maxBodyBytes})
	newer := mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{
		Stateless: true, PropagateRequestCancellation: true, MaxRequestBodyBytes: maxBodyBytes,
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Protocol-Version") >= sessionless {
			newer.ServeHTTP(w, r)
		} else {
			older.ServeHTTP(w, r)
		}
	})
}
