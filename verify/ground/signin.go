package ground

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"

	"github.com/wayfare-market/wayfare/internal/neterr"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// ErrRefused means that the ground answered, and did not take the login.
var ErrRefused = errors.New("the ground refused the login")

const maxRedirects = 5

// A visitor is the market's own browser on a ground, with no skill involved. It stays within the origin.
type visitor struct {
	origin string
	// passwordOnly is set if the sign-in form to look for takes no username.
	passwordOnly bool
	client       *http.Client
}

func (d Door) newVisitor(origin string, transport http.RoundTripper) visitor {
	jar, _ := cookiejar.New(nil) // It never fails.
	client := &http.Client{Transport: transport, Jar: jar, CheckRedirect: func(r *http.Request, via []*http.Request) error {
		// A redirect that keeps the method would carry the password past the door.
		if to, _ := skill.OriginOf(r.URL.String()); to != origin || r.Method != http.MethodGet || len(via) > maxRedirects {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	return visitor{origin, d.PasswordOnly, client}
}

func (v visitor) send(ctx context.Context, method, address string, header http.Header, body []byte) (*extract.Doc, error) {
	r, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("the sign-in's address is malformed")
	}
	if header != nil {
		r.Header = header
	}
	r.Header.Set("User-Agent", replay.DefaultUserAgent)
	if r.Header.Get("Accept") == "" {
		r.Header.Set("Accept", "text/html,*/*;q=0.8")
	}
	response, err := v.client.Do(r) //nolint:bodyclose // readAll closes it.
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("%s did not answer: %w", v.origin, plainError{failed.Err})
	}
	if err != nil {
		return nil, err
	}
	content, err := readAll(response.Body)
	if status := response.StatusCode; err != nil || status >= http.StatusInternalServerError || status == http.StatusTooManyRequests {
		return nil, fmt.Errorf("%s gave no usable answer (%d)", v.origin, status)
	}
	return extract.NewDoc(response.Request.URL, response.StatusCode, response.Header, content), nil
}

// A plainError words a network's error for people, and still wraps it.
type plainError struct{ error }

func (e plainError) Error() string { return fmt.Sprint(neterr.Plain(e.error)) }
func (e plainError) Unwrap() error { return e.error }

// SignIn tries a login at the ground's door. The error is ErrRefused if the ground did not take it.
func (g *Ground) SignIn(ctx context.Context, transport http.RoundTripper, login Login) error {
	v, d := g.Door.newVisitor(g.Origin, transport), g.Door
	address := g.Origin + d.Path
	if d.Kind == Basic {
		doc, err := v.send(ctx, http.MethodGet, address, http.Header{"Authorization": {"Basic " + login.encoded()}}, nil)
		if err == nil && (doc.Status == http.StatusUnauthorized || doc.Status == http.StatusForbidden) {
			return ErrRefused
		}
		return err
	}
	header := http.Header{"Origin": {g.Origin}, "Referer": {address}, "Content-Type": {"application/x-www-form-urlencoded"}}
	values := url.Values{}
	if d.Kind == Page {
		f, err := v.openForm(ctx, address)
		if errors.Is(err, errNoForm) || err == nil && (f.action.EscapedPath() != d.Post || f.password != d.PasswordField) {
			return fmt.Errorf("%w: its page no longer has the form that it was offered with", ErrRefused)
		}
		if err != nil {
			return err
		}
		address, values = f.action.String(), f.values
	} else {
		u, _ := url.Parse(address) // FindDoor has parsed it.
		for name, value := range d.Others {
			if value != "" && !u.Query().Has(name) {
				values.Set(name, value)
			}
		}
	}
	for name, value := range d.fieldsOf(login) {
		values.Set(name, value)
	}
	body := []byte(values.Encode())
	if d.Kind == JSON {
		header.Set("Content-Type", "application/json")
		header.Set("Accept", "application/json")
		body = nested(values)
	}
	doc, err := v.send(ctx, http.MethodPost, address, header, body)
	if err == nil && refuses(doc, doc.URL.EscapedPath() != d.Post) {
		return ErrRefused
	}
	return err
}

// nested writes fields with names such as user.name as a JSON object.
func nested(values url.Values) []byte {
	members, inner := map[string]json.RawMessage{}, map[string]url.Values{}
	for name := range values {
		first, rest, isNested := strings.Cut(name, ".")
		if !isNested {
			members[name], _ = json.Marshal(values.Get(name)) // A string always encodes.
			continue
		}
		if inner[first] == nil {
			inner[first] = url.Values{}
		}
		inner[first][rest] = values[name]
	}
	for name, fields := range inner {
		members[name] = nested(fields)
	}
	object, _ := json.Marshal(members) // They are all valid JSON.
	return object
}

// refuses reads the answer to a login. A site may send a good one on to a page that does not exist.
func refuses(doc *extract.Doc, wasRedirected bool) bool {
	if doc.Status >= http.StatusBadRequest && (!wasRedirected || doc.Status != http.StatusNotFound) {
		return true
	}
	if doc.Format() == skill.HTML {
		return doc.HTML().Find(passwordInputs).Length() > 0
	}
	root, _ := doc.Data(skill.JSON)
	members, _ := root.(map[string]any)
	holds := func(name string) bool {
		list, isList := members[name].([]any)
		return members[name] != nil && members[name] != false && members[name] != "" && (!isList || len(list) > 0)
	}
	return root == false || members["ok"] == false || members["success"] == false || holds("error") || holds("errors")
}
