package apps

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
)

// A Client is plain HTTP to one origin. It keeps connections and cookies, follows redirects, and fails on an error
// status.
type Client struct {
	// Header is sent with every request.
	Header http.Header
	origin string
	http   http.Client
}

// NewClient returns a client with no cookies.
func NewClient(origin string) *Client {
	jar, _ := cookiejar.New(nil) // It fails on no input.
	// Compression only costs time where bandwidth is not limited.
	transport := &http.Transport{DisableCompression: true}
	return &Client{Header: http.Header{}, origin: origin, http: http.Client{Jar: jar, Transport: transport}}
}

// Close ends the client's connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// UseBasicAuth makes every later request carry the account's password.
func (c *Client) UseBasicAuth(d Data) {
	c.Header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(d.Username+":"+d.Password)))
}

// Get returns the body of a page.
func (c *Client) Get(ctx context.Context, path string, query url.Values) (string, error) {
	if len(query) > 0 {
		path += "?" + query.Encode()
	}
	return c.Send(ctx, http.MethodGet, path, nil, "")
}

// PostForm submits a form.
func (c *Client) PostForm(ctx context.Context, path string, form url.Values) (string, error) {
	return c.Send(ctx, http.MethodPost, path, http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, form.Encode())
}

// PostJSON sends a value as JSON, and decodes the answer.
func PostJSON[Answer, Request any](ctx context.Context, c *Client, path string, request Request) (answer Answer, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return answer, err
	}
	text, err := c.Send(ctx, http.MethodPost, path, http.Header{"Content-Type": {"application/json"}}, string(body))
	if err != nil {
		return answer, err
	}
	return answer, json.Unmarshal([]byte(text), &answer)
}

// Send makes any request, and returns the response's body.
func (c *Client) Send(ctx context.Context, method, path string, header http.Header, body string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.origin+path, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	maps.Copy(request.Header, c.Header)
	maps.Copy(request.Header, header)
	response, err := c.http.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	var text strings.Builder
	if _, err := io.Copy(&text, response.Body); err != nil {
		return "", err
	}
	if response.StatusCode >= http.StatusBadRequest {
		return "", fmt.Errorf("%s %s: %s: %.200q", method, path, response.Status, text.String())
	}
	return text.String(), nil
}
