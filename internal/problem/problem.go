// Package problem writes refusals as RFC 9457 has them. Only a 402 is written otherwise, in x402's own format.
package problem

import (
	"encoding/json"
	"maps"
	"net/http"
)

// MediaType is that of a Problem.
const MediaType = "application/problem+json"

// A Problem is a refusal. It has no "type" member, so the RFC makes its title the text of its status.
type Problem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	// Code is the reason in a form that a program can branch on.
	Code string `json:"code"`
	// X402Version marks the gate's own refusals, as against those of a site behind it.
	X402Version int `json:"x402Version,omitempty"`
}

// New returns a problem.
func New(status int, code, detail string) Problem {
	return Problem{Title: http.StatusText(status), Status: status, Code: code, Detail: detail}
}

// Internal is the answer to a fault in the server. It does not give the cause, which goes only to the log.
func Internal() Problem {
	return New(http.StatusInternalServerError, "internal", "The market failed. Send the same request again.")
}

// Header returns the headers that the problem is sent with.
func (p Problem) Header() http.Header {
	header := http.Header{"Content-Type": {MediaType}}
	if p.Status == http.StatusServiceUnavailable {
		header.Set("Retry-After", "1")
	}
	return header
}

// Body returns the problem as one line of JSON.
func (p Problem) Body() []byte {
	body, _ := json.Marshal(p) // Strings and integers always encode.
	return append(body, '\n')
}

// ServeHTTP sends the problem.
func (p Problem) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	maps.Copy(w.Header(), p.Header())
	w.WriteHeader(p.Status)
	_, _ = w.Write(p.Body())
}
