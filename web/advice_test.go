package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/marketplace/auth"
	"github.com/wayfare-market/wayfare/web/internal/webtest"
)

func TestARefusalNamesTheCommandThatHelps(t *testing.T) {
	t.Parallel()
	c := webtest.New(t)
	require.Contains(t, c.As(nil).Get(auth.LinkPath+"?token=unknown").Main(), "get another with `wayfare console`")
	require.Contains(t, c.As(nil).Post(auth.LinkPath, "token", "unknown").Main(), "get another with `wayfare console`")

	refused := c.As(c.Buyer(0)).Post("/search", "query", "rope", "fee", "0.001", "form-once", "1")
	require.Equal(t, http.StatusUnprocessableEntity, refused.Status)
	require.Contains(t, refused.Main(),
		"This costs $0.001, which is more than the wallet has at the market; add to it with `wayfare wallet top-up 1`.")
}
