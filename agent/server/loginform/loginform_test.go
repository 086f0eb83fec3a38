package loginform

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/login"
	"github.com/wayfare-market/wayfare/agent/vault"
)

// openForm opens a link as a person's browser would, or else submits the fields to it.
func openForm(t *testing.T, link string, fields url.Values) (status int, proof string) {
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

// A person has a vault, and a browser that only notes the links that it is given.
type person struct {
	*login.Service
	t     *testing.T
	vault *vault.Vault
	links []string
	ahead atomic.Int64
}

func newPerson(t *testing.T) *person {
	h := home.New(t.TempDir())
	p := &person{t: t, vault: vault.New(h)}
	h.Now = func() time.Time { return time.Now().Add(time.Duration(p.ahead.Load())) }
	p.Service = login.New(h, library.New(h), p.vault)
	return p
}

func (p *person) ask(origin string) (login.State, error) {
	return p.Request(p.t.Context(), origin, func(ctx context.Context, request *login.Request) error {
		form := &loginForm{request: request}
		p.t.Cleanup(func() { form.stop() })
		return form.show(ctx, func(link string) error {
			p.links = append(p.links, link)
			return nil
		})
	})
}

func TestARequestedLoginIsTypedWhereTheCallerCannotSee(t *testing.T) {
	t.Parallel()

	const origin, password = "https://club.example", "tern & gull 7"
	p := newPerson(t)
	for range 2 {
		request, err := p.ask(origin)
		require.NoError(t, err)
		require.Equal(t, login.Pending, request.Status)
		require.True(t, request.FormOpened)
		require.Len(t, p.links, 1)
		require.NotContains(t, fmt.Sprint(request), p.links[0][strings.LastIndex(p.links[0], "/"):])
	}
	link, typed := p.links[0], url.Values{"username": {"mara"}, "password": {password}}
	_, proof := openForm(t, link, nil)
	for _, fields := range []url.Values{nil, typed} {
		status, _ := openForm(t, link, fields)
		require.Equal(t, http.StatusForbidden, status, "only the first to open the link can use it")
	}
	typed.Set("proof", proof)
	status, _ := openForm(t, link, typed)
	require.Equal(t, http.StatusOK, status)

	request, err := p.Status(origin)
	require.NoError(t, err)
	require.Equal(t, vault.LoginSaved, request.Status)
	require.NotContains(t, fmt.Sprint(request), "mara")
	for name, want := range map[string]string{"username": "mara", "password": password} {
		saved, _, err := p.vault.Secret(origin, name)
		require.NoError(t, err)
		require.Equal(t, want, saved)
	}
}

func TestAPersonIsNotPesteredForLogins(t *testing.T) {
	t.Parallel()
	p := newPerson(t)
	for i := range login.MaxRequests + 1 {
		_, err := p.ask(fmt.Sprintf("https://%d.example", i))
		require.Equal(t, i == login.MaxRequests, err != nil)
	}
	_, proof := openForm(t, p.links[0], nil)
	openForm(t, p.links[0], url.Values{"proof": {proof}, "decline": {""}})
	request, err := p.ask("https://0.example")
	require.NoError(t, err)
	require.Equal(t, login.Declined, request.Status)
	require.Len(t, p.links, login.MaxRequests)

	p.ahead.Store(int64(login.RequestLifetime + time.Second))
	status, _ := openForm(t, p.links[1], nil)
	require.Equal(t, http.StatusGone, status)
	// A host that only looks like another is shown to the person in ASCII.
	request, err = p.ask("https://exämple.com")
	require.NoError(t, err)
	require.Equal(t, "https://xn--exmple-cua.com", request.Origin)
	_, err = p.ask("https://a;b.example")
	require.ErrorIs(t, err, home.ErrInvalid)
}
