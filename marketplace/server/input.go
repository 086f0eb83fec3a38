package server

import (
	"bytes"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"net/url"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/x402/gate"
)

const (
	smallBodyBytes = 64 << 10
	// maxNesting is generous: no body that a route takes is deeper than 3.
	maxNesting = 16
)

// The inputs that several routes share.
type (
	nothing struct{}
	byID    struct {
		ID string `param:"id"`
	}
	paged struct {
		Cursor string `query:"cursor"`
	}
	with[T any]   struct{ Body T }
	idWith[T any] struct {
		ID   string `param:"id"`
		Body T
	}
)

// A call is one request to a route. Its body is read once, and the gate and the route share those bytes.
type call struct {
	gate.Request
	echo echo.Context
}

// readCall reads and bounds the body, before a signature or a payment is looked at.
func readCall(e echo.Context, maxBodyBytes int64) (call, error) {
	r := e.Request()
	var body []byte
	var err error
	if r.ContentLength <= maxBodyBytes {
		body, err = io.ReadAll(io.LimitReader(r.Body, maxBodyBytes+1))
	}
	switch {
	case max(r.ContentLength, int64(len(body))) > maxBodyBytes:
		return call{}, fault.TooLarge.Errorf("this route takes a body of at most %d KiB", maxBodyBytes>>10)
	case err != nil:
		// This may be the retry of a request that was sent whole, and paid for, before. A wallet would take any other
		// refusal to mean that the payment was not taken, and pay again.
		return call{}, fault.TimedOut.Errorf("the body broke off, or came too slowly: send the same request again")
	}
	return call{gate.Request{Method: r.Method, URL: r.URL, Header: r.Header, Body: body}, e}, checkJSON(body)
}

// checkJSON refuses deep nesting and NUL characters. It ignores syntax errors, because the route may take no body.
func checkJSON(body []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
		if decoder.StackDepth() > maxNesting {
			return fault.Invalid.Errorf("the body is nested more than %d deep", maxNesting)
		}
		if token.Kind() == '"' && strings.ContainsRune(token.String(), 0) {
			return fault.Invalid.Errorf("the body holds a NUL character")
		}
	}
	return nil
}

// decode fills a route's input from the call's path, query and body.
func decode[In any](c call) (in In, _ error) {
	var binder echo.DefaultBinder
	if err := errors.Join(binder.BindPathParams(c.echo, &in), binder.BindQueryParams(c.echo, &in)); err != nil {
		return in, fault.Invalid.Errorf("a number in the address is not a whole number")
	}
	fields := reflect.ValueOf(&in).Elem()
	if format := fields.FieldByName("Format"); format.IsValid() {
		if err := newestFormat(format.String()).check(); err != nil {
			return in, err
		}
	}
	field := fields.FieldByName("Body")
	if !field.IsValid() {
		return in, nil
	}
	// Unknown fields are refused, because dropping one can change what a request means. With "skill" misspelt, for
	// example, a fee that was meant for one skill would be set for its whole site.
	err := json.UnmarshalRead(bytes.NewBuffer(c.Body), field.Addr().Interface(), jsonv1.DefaultOptionsV1(),
		json.RejectUnknownMembers(true))
	if err != nil {
		return in, fault.Invalid.Errorf("the body is not the JSON that this route takes: %v", err)
	}
	return in, nil
}

// encode writes a route's output as JSON. It is indented if the query has the parameter "pretty".
func encode[Out any](c call, out Out) ([]byte, error) {
	var body bytes.Buffer
	encoder := jsonv1.NewEncoder(&body)
	if c.echo.QueryParams().Has("pretty") {
		encoder.SetIndent("", "  ")
	}
	err := encoder.Encode(out)
	return body.Bytes(), err
}

// requireText refuses an address with bytes that PostgreSQL cannot store as text.
func requireText(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		query, err := url.QueryUnescape(r.URL.RawQuery)
		text := r.URL.Path + query
		if err != nil || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
			return fault.Invalid.Errorf("the address is not text")
		}
		return next(c)
	}
}
