package probesig_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/marketplace/probesig"
)

// An echo answers with the headers that it was sent.
type echo struct{}

func (echo) RoundTrip(r *http.Request) (*http.Response, error) {
	return &http.Response{Header: r.Header, Body: http.NoBody}, nil
}

func TestSignatureHoldsForOneRequestToOneHostForAMinute(t *testing.T) {
	t.Parallel()
	const host, target = "shop.example.com", "/goods?q=rope"
	now, signer := time.Unix(1_800_000_000, 0), probesig.NewSigner([]byte("secret"))
	sent, err := signer.Transport(echo{}, func() time.Time { return now }).
		RoundTrip(httptest.NewRequestWithContext(t.Context(), http.MethodGet, "https://Shop.example.com:443"+target, nil))
	require.NoError(t, err)
	require.NoError(t, sent.Body.Close())
	arrives := func(method, target string) *http.Request {
		r := httptest.NewRequestWithContext(t.Context(), method, target, nil)
		r.Header = sent.Header.Clone()
		return r
	}
	key, same := signer.PublicKey(), arrives(http.MethodGet, target)

	require.True(t, probesig.Verify(same, key, host, now.Add(time.Minute)))
	require.False(t, probesig.Verify(same, key, host, now.Add(61*time.Second)))
	require.False(t, probesig.Verify(same, key, host, now.Add(-61*time.Second)))
	require.False(t, probesig.Verify(same, key, "example.com", now))
	require.False(t, probesig.Verify(same, probesig.NewSigner([]byte("other")).PublicKey(), host, now))
	require.False(t, probesig.Verify(same, "", host, now))
	require.False(t, probesig.Verify(arrives(http.MethodPost, target), key, host, now))
	require.False(t, probesig.Verify(arrives(http.MethodGet, "/goods?q=lamp"), key, host, now))
	for _, header := range []string{"", "1800000000", "1800000000.", "1800000000.!"} {
		same.Header.Set(probesig.Header, header)
		require.False(t, probesig.Verify(same, key, host, now), header)
	}
}
