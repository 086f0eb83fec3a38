package signerd

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/internal/durable"
)

const (
	// maxRequests is how many requests the signer has under way before it refuses more.
	maxRequests = 64
	// requestTimeout is below the client's, so that a caller learns what was slow.
	requestTimeout = 25 * time.Second
	stopTimeout    = 5 * time.Second
)

// Serve answers on the listeners until ctx ends. localURL is where programs on this machine reach one of them.
func (s *Service) Serve(ctx context.Context, localURL string, listeners ...net.Listener) error {
	defer func() {
		for _, listener := range listeners {
			_ = listener.Close()
		}
	}()
	urlFile := s.folder.path(custody.URLFile)
	if err := durable.WriteFile(urlFile, []byte(localURL+"\n")); err != nil {
		return err
	}
	defer func() { _ = os.Remove(urlFile) }()
	server := &http.Server{Handler: s, ReadTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 8 << 10}
	ended := make(chan error, len(listeners))
	for _, listener := range listeners {
		go func() { ended <- server.Serve(listener) }()
	}
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	if server.Shutdown(stopping) != nil {
		return server.Close()
	}
	return nil
}

// ServeHTTP answers callers that have the token.
func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+s.token)) != 1 {
		s.refuse(w, r, custody.Refuse(custody.Unauthorized, "the signer does not accept this token"))
		return
	}
	select {
	case s.underWay <- struct{}{}:
		defer func() { <-s.underWay }()
	default:
		s.refuse(w, r, custody.Refuse(custody.Busy, "the signer has %d requests under way", maxRequests))
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	s.mux.ServeHTTP(w, r.WithContext(ctx))
}

// handle adds a route. A *custody.RefusalError reaches the caller as it is, and any other error as custody.Failed.
func handle[Request, Answer any](
	s *Service, route custody.Route[Request, Answer], answer func(context.Context, Request) (Answer, error),
) {
	s.mux.HandleFunc("POST "+string(route), func(w http.ResponseWriter, r *http.Request) {
		var request Request
		decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, custody.MaxMessageBytes))
		// A field that the signer ignored could be a condition that its caller relies on.
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&request); err != nil {
			s.refuse(w, r, custody.Refuse(custody.Invalid, "the signer cannot read the request: %.200s", err))
			return
		}
		result, err := answer(r.Context(), request)
		if err != nil {
			s.refuse(w, r, err)
			return
		}
		writeJSON(w, http.StatusOK, result)
	})
}

func (s *Service) refuse(w http.ResponseWriter, r *http.Request, err error) {
	refusal, refused := errors.AsType[*custody.RefusalError](err)
	if !refused {
		refusal = &custody.RefusalError{Code: custody.Failed, Message: "the signer failed: " + err.Error()}
	}
	status := http.StatusUnprocessableEntity
	switch refusal.Code {
	case custody.Unauthorized:
		status = http.StatusUnauthorized
	case custody.Busy, custody.Failed:
		status = http.StatusServiceUnavailable
	default:
	}
	s.logger.WarnContext(r.Context(), "the signer refused", "path", r.URL.Path, "code", refusal.Code, "reason", refusal.Message)
	writeJSON(w, status, refusal)
}

func writeJSON[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	// The caller takes an answer that was cut short for none.
	_ = json.NewEncoder(w).Encode(value) //nolint:errchkjson // See above.
}
