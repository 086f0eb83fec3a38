package agent

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
)

// visitForm opens a link as a person's browser would, or else submits the fields to it.
func visitForm(t *testing.T, link string, fields url.Values) (status int, proof string) {
	t.Helper()
	method := http.MethodPost
	if fields == nil {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(t.Context(), method, link, strings.NewReader(fields.Encode()))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	page, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	if found := regexp.MustCompile(`name="proof" value="(\w+)"`).FindSubmatch(page); found != nil {
		proof = string(found[1])
	}
	return response.StatusCode, proof
}

func (c *club) catchForms() (links *[]string) {
	links = new([]string)
	c.memory.showForm = func(link string) error { *links = append(*links, link); return nil }
	c.t.Cleanup(func() {
		for _, form := range c.memory.requests {
			form.stop()
		}
	})
	return links
}

func TestARequestedLoginIsTypedWhereTheCallerCannotSee(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	links := c.catchForms()
	for range 2 {
		request, err := c.RequestLogin(t.Context(), c.origin)
		require.NoError(t, err)
		require.Equal(t, LoginPending, request.Status)
		require.True(t, request.FormOpened)
		require.Len(t, *links, 1)
		require.NotContains(t, fmt.Sprint(request), (*links)[0][strings.LastIndex((*links)[0], "/"):])
	}
	link, login := (*links)[0], url.Values{"username": {"mara"}, "password": {clubPassword}}
	_, proof := visitForm(t, link, nil)
	for _, fields := range []url.Values{nil, login} {
		status, _ := visitForm(t, link, fields)
		require.Equal(t, http.StatusForbidden, status, "only the first to open the link can use it")
	}
	login.Set("proof", proof)
	status, _ := visitForm(t, link, login)
	require.Equal(t, http.StatusOK, status)

	request, err := c.LoginStatus(c.origin)
	require.NoError(t, err)
	require.Equal(t, LoginSaved, request.Status)
	require.NotContains(t, fmt.Sprint(request), "mara")
	require.Equal(t, replay.Succeeded, c.run("signs-in").Status)
}

func TestAPersonIsNotPesteredForLogins(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	links := c.catchForms()
	for i := range maxLoginRequests + 1 {
		_, err := c.RequestLogin(t.Context(), fmt.Sprintf("https://%d.example", i))
		require.Equal(t, i == maxLoginRequests, err != nil)
	}
	_, proof := visitForm(t, (*links)[0], nil)
	visitForm(t, (*links)[0], url.Values{"proof": {proof}, "decline": {""}})
	request, err := c.RequestLogin(t.Context(), "https://0.example")
	require.NoError(t, err)
	require.Equal(t, LoginDeclined, request.Status)
	require.Len(t, *links, maxLoginRequests)

	c.ahead.Store(int64(loginRequestLifetime + time.Second))
	status, _ := visitForm(t, (*links)[1], nil)
	require.Equal(t, http.StatusGone, status)
	_, err = c.RequestLogin(t.Context(), "https://exämple.com")
	require.ErrorIs(t, err, ErrInvalid)
}
