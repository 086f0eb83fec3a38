package capture

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/cdp"
)

var (
	errClosed  = errors.New("the browser was closed or has crashed: open the page again")
	errCrashed = errors.New("the tab has crashed: go to an address to load it again")
)

// A StepError is why a step was not done.
type StepError struct {
	Step Step
	// Reason is in plain words, and does not repeat the step.
	Reason error
}

func (e *StepError) Error() string {
	return "step " + strconv.Quote(e.Step.String()) + ": " + e.Reason.Error()
}
func (e *StepError) Unwrap() error { return e.Reason }

// A LoadError means that a page did not load.
type LoadError struct {
	// Code is Chromium's name for the cause, such as net::ERR_TIMED_OUT.
	Code string
}

func (e *LoadError) Error() string {
	cause, remedy := loadFailure(e.Code)
	return "the page did not load, because " + cause + ": " + remedy
}

// loadFailure puts one of Chromium's network errors in plain words, with what to do about it.
func loadFailure(code string) (cause, remedy string) {
	name := strings.TrimPrefix(code, "net::ERR_")
	has := func(parts ...string) (found bool) {
		for _, part := range parts {
			found = found || strings.Contains(name, part)
		}
		return found
	}
	spelt := strings.ToLower(strings.ReplaceAll(name, "_", " "))
	switch {
	case has("NAME_NOT_RESOLVED", "NAME_RESOLUTION", "DNS_"):
		return "the site's name was not resolved", "check the address's spelling"
	case has("CONNECTION_REFUSED"):
		return "the site refused the connection", "check the address and its port, and that the site is running"
	case has("TIMED_OUT"):
		return "the site did not answer in time", "try again later"
	case has("CERT"):
		return "the site's certificate is not trusted (" + spelt + ")", "check the address, or tell the person"
	case has("SSL_"):
		return "no secure connection could be made", "check whether the address should start with http://"
	case has("EMPTY_RESPONSE", "CONNECTION_RESET", "CONNECTION_CLOSED"):
		return "the site closed the connection without an answer", "try again later"
	case has("PROXY", "TUNNEL"):
		return "the proxy did not let it through", "the address may be private, or the proxy down"
	case has("UNREACHABLE", "DISCONNECTED", "NETWORK_CHANGED"):
		return "the network does not reach the site", "check the address and the connection"
	case has("TOO_MANY_REDIRECTS"):
		return "the site redirects in a loop", "try another address"
	case has("UNSAFE_PORT"):
		return "browsers do not connect to that port", "use another port"
	case has("AUTH"):
		return "the site asks for an HTTP login", "ask the person to sign in"
	case has("CACHE_MISS"):
		return "it was the answer to a form, which is not sent twice", "go back once more, or go to an address"
	case has("HTTP_RESPONSE_CODE_FAILURE"):
		return "the site answered with an error status and no page", "check the address"
	case has("ABORTED"):
		return "the site sent nothing to show, or the load was stopped", "try another address"
	case has("BLOCKED"):
		return "the request was blocked (" + spelt + ")", "try another address"
	}
	return "the connection failed (" + spelt + ")", "check the address, or try again later"
}

// A timeoutError names what did not come in time.
type timeoutError string

func (e timeoutError) Error() string { return "timed out waiting for " + string(e) }
func (timeoutError) Unwrap() error   { return context.DeadlineExceeded }

func waitingFor(what string, err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return timeoutError(what)
	}
	return err
}

// A thrownError is what one of this package's scripts threw. Its message is written for the caller.
type thrownError string

func (e thrownError) Error() string { return string(e) }

// scriptError keeps an exception's message and drops its stack.
func scriptError(err error) error {
	if thrown, ok := errors.AsType[*rod.EvalError](err); ok && thrown.Exception != nil {
		message, _, _ := strings.Cut(thrown.Exception.Description, "\n")
		return thrownError(strings.TrimPrefix(message, "Error: "))
	}
	return err
}

func isProtocolError(err error) bool {
	_, refused := errors.AsType[*cdp.Error](err)
	return refused || errors.Is(err, &rod.ObjectNotFoundError{})
}

// A rewordedError has a message for the caller, and keeps its cause for errors.Is.
type rewordedError struct {
	message string
	cause   error
}

func (e rewordedError) Error() string { return e.message }
func (e rewordedError) Unwrap() error { return e.cause }

// explain puts an error of Go's or of the DevTools protocol in words that say what happened and what to do.
// Every exported method that talks to the browser passes its error through here.
func (s *Session) explain(ctx context.Context, err error) error {
	if _, done := errors.AsType[rewordedError](err); done || err == nil {
		return err
	}
	pipe, isPath := errors.AsType[*fs.PathError](err)
	pipeBroke := errors.Is(err, io.EOF) || isPath && strings.HasPrefix(pipe.Path, "|")
	isCutOff := errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
	switch {
	case isCutOff && errors.Is(ctx.Err(), context.Canceled):
		return rewordedError{"the call was cancelled", ctx.Err()}
	case isCutOff && ctx.Err() != nil:
		return rewordedError{"the call ran out of time", ctx.Err()}
	case pipeBroke, errors.Is(err, context.Canceled):
		return errClosed
	case isCutOff:
		awaited := "the page to respond"
		if timeout, ok := errors.AsType[timeoutError](err); ok {
			awaited = string(timeout)
		}
		return rewordedError{message: "gave up after " + s.options.StepTimeout.String() + " waiting for " + awaited}
	case isProtocolError(err):
		return rewordedError{"the page changed or closed while it was being used: take a new snapshot", err}
	}
	return err
}
