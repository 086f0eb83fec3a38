// Package neterr says in plain words why a connection failed.
package neterr

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
)

type plainError struct {
	text  string
	cause error
}

func (e plainError) Error() string { return e.text }
func (e plainError) Unwrap() error { return e.cause }

// Plain returns an error that still matches err, with a message that names no Go type or system call, and quotes
// nothing that the other side sent.
func Plain(err error) error {
	if err == nil {
		return nil
	}
	failed, ok := errors.AsType[*url.Error](err)
	if !ok {
		return plainError{explain(err), err}
	}
	text := explain(failed.Err)
	if u, badURL := url.Parse(failed.URL); badURL == nil {
		text = u.Host + ": " + text
	}
	return plainError{text, err}
}

func explain(err error) string {
	broken, _ := errors.AsType[*net.OpError](err)
	if broken != nil && broken.Op == "proxyconnect" {
		return "the proxy cannot be used: " + explain(broken.Err)
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		if lookup.IsNotFound {
			return "no host is named " + lookup.Name
		}
		return "the name " + lookup.Name + " could not be looked up"
	}
	if text := explainTLS(err); text != "" {
		return text
	}
	call, _ := errors.AsType[*os.SyscallError](err)
	timed, _ := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, context.Canceled):
		return "the call was cancelled"
	case timed != nil && timed.Timeout():
		return "no answer came in time"
	case broken != nil && broken.Op == "dial" && call != nil:
		return "no connection could be made (" + call.Err.Error() + ")"
	case broken != nil && broken.Op == "dial":
		return broken.Err.Error()
	case broken != nil && broken.Op == "remote error":
		return "the server refused to set up an encrypted connection"
	case broken != nil, errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), strings.Contains(err.Error(), "http2: "),
		strings.Contains(err.Error(), "stream error: "), strings.Contains(err.Error(), "server closed idle connection"):
		return "the connection broke before the answer was complete"
	case strings.Contains(err.Error(), `"`):
		// These are the errors of net/http's parser, which quote the response.
		return "the answer is not HTTP"
	default:
		return strings.TrimPrefix(err.Error(), "net/http: ")
	}
}

func explainTLS(err error) string {
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok || errors.Is(err, http.ErrSchemeMismatch) {
		return "the server does not speak HTTPS at that port"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); !ok {
		return ""
	}
	if mismatch, ok := errors.AsType[x509.HostnameError](err); ok {
		return "the server's certificate is not for " + mismatch.Host
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return "the server's certificate has expired, or is not valid yet"
	}
	return "the server's certificate is not from an authority that this machine trusts"
}
