package echogate_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/gate/echogate"
)

func TestTheGateSeesAHandlersError(t *testing.T) {
	var seen gate.Answer
	recording := func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			seen = gate.Record(next, r)
			seen.ServeHTTP(w, r)
		})
	}
	e := echo.New()
	e.GET("/", func(echo.Context) error { return echo.ErrBadGateway }, echogate.Wrap(recording))
	sent := gate.Record(e, httptest.NewRequest(http.MethodGet, "/", nil))
	require.Equal(t, http.StatusBadGateway, seen.Status)
	require.Equal(t, seen.Status, sent.Status)
	require.Equal(t, seen.Body, sent.Body)
}
