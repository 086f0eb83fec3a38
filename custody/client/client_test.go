package client_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/custody/client"
)

func TestTheTokenIsNeverSentInTheClearBeyondThisMachine(t *testing.T) {
	for url, private := range map[string]bool{
		"https://signer.example": true, "http://127.0.0.1:8403/": true, "http://[::1]:8403": true, "unix:/run/signer": true,
		"http://signer.example": false, "http://127.0.0.1.example": false, "signer.example:8403": false, "unix:": false,
		"https://user:password@signer.example": false, "": false,
	} {
		_, err := client.New(client.Config{URL: url, Token: "secret"})
		require.Equal(t, private, err == nil, url)
	}
}

func TestARedirectIsNoAnswerAndIsNotFollowed(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	}))
	defer server.Close()
	c, err := client.New(client.Config{URL: server.URL, Token: "secret"})
	require.NoError(t, err)
	_, err = c.Statement(t.Context())
	require.ErrorIs(t, err, client.ErrUnreachable)
	require.EqualValues(t, 1, requests.Load())
}
