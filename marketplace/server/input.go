package server

import (
	"bytes"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/wayfare-market/wayfare/marketplace/fault"
)

const (
	smallBodyBytes = 64 << 10
	// No body that a route takes is deeper than 3.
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

// read takes the body from r, which the gate may have rewound.
func read[In any](c echo.Context, r *http.Request) (in In, _ error) {
	var binder echo.DefaultBinder
	if err := errors.Join(binder.BindPathParams(c, &in), binder.BindQueryParams(c, &in)); err != nil {
		return in, fault.Invalid.Errorf("a number in the address is not a whole number")
	}
	field := reflect.ValueOf(&in).Elem().FieldByName("Body")
	if !field.IsValid() {
		return in, nil
	}
	// Otherwise a misspelt field would be dropped, and a skill's fee set for its whole site.
	if err := json.UnmarshalRead(r.Body, field.Addr().Interface(), jsonv1.DefaultOptionsV1(), json.RejectUnknownMembers(true)); err != nil {
		return in, fault.Invalid.Errorf("the body is not the JSON that this route takes: %v", err)
	}
	return in, nil
}

// requireText refuses what PostgreSQL cannot store.
func requireText(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		query, err := url.QueryUnescape(r.URL.RawQuery)
		if text := r.URL.Path + query; err != nil || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
			return fault.Invalid.Errorf("the address is not text")
		}
		return next(c)
	}
}

// limit bounds the body before a signature or a payment is looked at.
func (r route) limit(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request := c.Request()
		request.Pattern = r.pattern
		var body []byte
		var err error
		if request.ContentLength <= r.maxBodyBytes {
			body, err = io.ReadAll(io.LimitReader(request.Body, r.maxBodyBytes+1))
		}
		switch {
		case max(request.ContentLength, int64(len(body))) > r.maxBodyBytes:
			return fault.TooLarge.Errorf("this route takes a body of at most %d KiB", r.maxBodyBytes>>10)
		case err != nil:
			// The whole of it may have been shown before with a payment, which a refusal would call unpaid.
			return fault.TimedOut.Errorf("the body broke off, or came too slowly: send the same request again")
		}
		if err := checkJSON(body); err != nil {
			return err
		}
		request.Body = io.NopCloser(bytes.NewReader(body))
		return next(c)
	}
}

// checkJSON leaves faults of syntax to the route, which may take no body at all.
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
