// Package client calls a signer. It sends its token only where nobody else can read it: over TLS, to loopback, or
// through a Unix socket.
package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/internal/netguard"
)

// Config says how to reach a signer.
type Config struct {
	// URL is https://HOST, http://HOST for loopback, or unix:PATH.
	URL   string
	Token string
	// Authorities may vouch for the signer's certificate. They default to the system's.
	Authorities *x509.CertPool
}

// A Client calls one signer.
type Client struct {
	base, token string
	http        *http.Client
}

const callTimeout = 30 * time.Second

// ErrUnreachable means that no answer came. The signer may still have done what it was asked.
var ErrUnreachable = errors.New("the signer does not answer")

// New makes no request.
func New(config Config) (*Client, error) {
	transport := &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: config.Authorities, MinVersion: tls.VersionTLS13}, IdleConnTimeout: time.Minute,
	}
	base := strings.TrimRight(config.URL, "/")
	if socket, isSocket := strings.CutPrefix(base, "unix:"); isSocket && socket != "" {
		base = "http://signer"
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", socket)
		}
	} else if !isPrivate(base) {
		return nil, errors.New("the signer's URL must be https://HOST, http://HOST for loopback, or unix:PATH")
	}
	return &Client{base: base, token: strings.TrimSpace(config.Token), http: &http.Client{
		Transport: transport, Timeout: callTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

func isPrivate(base string) bool {
	u, err := url.Parse(base)
	if err != nil || u.Host == "" || u.User != nil {
		return false
	}
	return u.Scheme == "https" || u.Scheme == "http" && netguard.IsLoopbackURL(base)
}

// FromFolder returns a client of the signer that is running in dir, on this machine.
func FromFolder(dir string) (*Client, error) {
	address, err := os.ReadFile(filepath.Join(dir, custody.URLFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: none is running in %s", ErrUnreachable, dir)
	}
	token, noToken := os.ReadFile(filepath.Join(dir, custody.TokenFile))
	if err := errors.Join(err, noToken); err != nil {
		return nil, err
	}
	return New(Config{URL: strings.TrimSpace(string(address)), Token: string(token)})
}

// Call sends one request. Its error is a *custody.RefusalError if the signer refused, and ErrUnreachable if no answer came.
func Call[Request, Answer any](
	ctx context.Context, c *Client, route custody.Route[Request, Answer], request Request,
) (answer Answer, _ error) {
	body, err := json.Marshal(request)
	if err == nil {
		body, err = c.post(ctx, string(route), body)
	}
	if err != nil {
		return answer, err
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		return answer, fmt.Errorf("read the signer's answer to %s: %w", route, err)
	}
	return answer, nil
}

func (c *Client) post(ctx context.Context, path string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.base+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, custody.MaxMessageBytes))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	if response.StatusCode == http.StatusOK {
		return body, nil
	}
	var refusal custody.RefusalError
	if json.Unmarshal(body, &refusal) != nil || refusal.Code == "" {
		return nil, fmt.Errorf("%w: something else answered %s with %s", ErrUnreachable, path, response.Status)
	}
	return nil, &refusal
}

// Statement returns the signer's present statement, which the caller must check with custody.OpenStatement.
func (c *Client) Statement(ctx context.Context) (custody.Signed, error) {
	return Call(ctx, c, custody.StatementRoute, custody.None{})
}

// CatchUp shows the signer a statement of its own that is newer than its state, and returns its present one.
func (c *Client) CatchUp(ctx context.Context, newer custody.Signed) (custody.Signed, error) {
	return Call(ctx, c, custody.CatchUpRoute, newer)
}
