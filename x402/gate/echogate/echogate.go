// Package echogate mounts the gate on Echo.
package echogate

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

// Wrap adapts middleware such as Gate.Charge's. Use it and not
// echo.WrapMiddleware, which renders a handler's error only after the
// middleware has returned: the gate would take that failure for a success.
func Wrap(middleware func(http.Handler) http.Handler) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			request, response := c.Request(), c.Response()
			middleware(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				c.SetRequest(r)
				c.SetResponse(echo.NewResponse(w, c.Echo()))
				defer c.SetRequest(request)
				defer c.SetResponse(response)
				if err := next(c); err != nil {
					c.Error(err)
				}
			})).ServeHTTP(response, request)
			return nil
		}
	}
}
