package ground

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// The kinds of Door.
const (
	// Page is a form that a page of the ground shows.
	Page = "page"
	// Form and JSON are a POST that the ground's owner has described.
	Form = "form"
	JSON = "json"
	// Basic is HTTP Basic authentication, with which every request signs in.
	Basic = "basic"
	// None is a product with no accounts. No skill signs in or writes there.
	None = "none"
)

// A Door is the one place where a ground takes its passwords, as its own page or its owner showed.
type Door struct {
	Kind string `json:"kind"`
	// Path, with any query, is where the market starts its own sign-in. Post is the path that the login goes to.
	Path          string `json:"path"`
	Post          string `json:"post,omitempty"`
	UsernameField string `json:"username_field,omitempty"`
	PasswordField string `json:"password_field,omitempty"`
	// PasswordOnly marks a sign-in that takes no username.
	PasswordOnly bool `json:"password_only,omitempty"`
	// SessionField is a field or a header that carries the session, as the owner said. It may be empty.
	SessionField string `json:"session_field,omitempty"`
	// Others are the other fields that a sign-in may have, in its query or its body. One with a value must be sent with
	// that value, since do=login may be all that tells a sign-in from another use of the same address.
	Others map[string]string `json:"others,omitempty"`
}

// harmless names the fields that any sign-in may add: a token against forgery, "remember me", and the page to return to.
var harmless = lazyregexp.New(`(?i)^_*([\w-]*[cx]srf[\w-]*|authenticity_token|(remember|redirect|return)[\w-]*|` +
	`next|goto|continue|destination|(callback|back)_?url)$`)

// reroutes names the headers by which a server may take a request for another method or address.
var reroutes = lazyregexp.New(`(?i)method|original|rewrite|forwarded|^content-(encoding|transfer-encoding)$`)

const outside = "it sends the password somewhere else than the ground's sign-in"

type field struct{ name, value string }

func (d Door) carriesSession(name string) bool {
	return d.SessionField != "" && strings.EqualFold(name, d.SessionField)
}

func (d Door) fieldsOf(login Login) map[string]string {
	if d.PasswordOnly {
		return map[string]string{d.PasswordField: login.Password}
	}
	return map[string]string{d.UsernameField: login.Username, d.PasswordField: login.Password}
}

// admit returns a RefusalError unless the request is a sign-in at this door with exactly this login.
func (d Door) admit(r *http.Request, body []byte, login Login) error {
	if d.Kind == Basic || r.Method != http.MethodPost || r.URL.EscapedPath() != d.Post {
		return refuse(outside)
	}
	for name := range r.Header {
		if reroutes().MatchString(name) {
			return refuse("its sign-in has the header %.40s, which may send it elsewhere", name)
		}
	}
	inQuery, badQuery := formFields(r.URL.RawQuery)
	inBody, kind, badBody := bodyFields(r.Header, body)
	if badQuery != nil || badBody != nil || (kind == JSON) != (d.Kind == JSON) || !hasOneReading(r.Header, string(body), kind) {
		return refuse("its sign-in is not encoded as the ground's is")
	}
	all := slices.Concat(inQuery, inBody)
	if !slices.Contains(inBody, field{d.PasswordField, login.Password}) || bytes.Count(body, []byte(login.Password)) != 1 {
		return refuse(outside)
	}
	required := d.fieldsOf(login)
	for name, value := range d.Others {
		if value != "" {
			required[name] = value
		}
	}
	for _, f := range all {
		want, isRequired := required[f.name]
		_, isKnown := d.Others[f.name]
		switch {
		case isRequired && f.value != want:
			return refuse("its sign-in has another value in %.40q than the ground's", f.name)
		case !isRequired && !isKnown && !harmless().MatchString(f.name):
			return refuse("its sign-in has the field %.40q, which the ground's lacks", f.name)
		}
	}
	for name, value := range required {
		if !slices.Contains(all, field{name, value}) {
			return refuse("its sign-in lacks the field %.40q", name)
		}
	}
	return nil
}

// swap returns an admitted body with the password in the decoy's place. It reads the result as the ground will, since
// the password field may hold the decoy in escapes, while the copy that is replaced is in another field.
func (d Door) swap(header http.Header, body []byte, decoy, password string) ([]byte, error) {
	_, kind, _ := bodyFields(header, body) // admit has refused what is malformed.
	body = bytes.Replace(body, []byte(decoy), []byte(spell(password, kind)), 1)
	fields, _, err := bodyFields(header, body)
	isMissed := func(f field) bool { return f.name == d.PasswordField && f.value != password }
	if err != nil || !slices.Contains(fields, field{d.PasswordField, password}) || slices.ContainsFunc(fields, isMissed) {
		return nil, refuse(outside)
	}
	return body, nil
}

// spell writes a secret as a body of this kind holds it.
func spell(password, kind string) string {
	switch kind {
	case Form:
		return url.QueryEscape(password)
	case JSON:
		quoted, _ := json.Marshal(password) // A string always encodes.
		return string(quoted[1 : len(quoted)-1])
	default:
		return password
	}
}

const multipartForm = "multipart"

var errEncoding = errors.New("the body is neither a form nor JSON")

func bodyFields(header http.Header, body []byte) (fields []field, kind string, err error) {
	mediaType, params, err := mime.ParseMediaType(header.Get("Content-Type"))
	switch {
	case err != nil || len(header.Values("Content-Type")) > 1:
		return nil, "", errEncoding
	case mediaType == "application/x-www-form-urlencoded":
		fields, err = formFields(string(body))
		return fields, Form, err
	case mediaType == "multipart/form-data":
		fields, err = multipartFields(body, params["boundary"])
		return fields, multipartForm, err
	default:
		// A page's script often sends JSON as text/plain.
		fields, err = jsonFields(body)
		return fields, JSON, err
	}
}

func formFields(encoded string) (fields []field, _ error) {
	values, err := url.ParseQuery(encoded)
	for name, list := range values {
		for _, value := range list {
			fields = append(fields, field{name, value})
		}
	}
	return fields, err
}

func multipartFields(body []byte, boundary string) (fields []field, _ error) {
	parts := multipart.NewReader(bytes.NewReader(body), boundary)
	for {
		part, err := parts.NextRawPart()
		if errors.Is(err, io.EOF) {
			return fields, nil
		}
		if err != nil || part.FileName() != "" {
			return fields, errEncoding
		}
		value, err := io.ReadAll(part)
		if err != nil {
			return fields, err
		}
		fields = append(fields, field{part.FormName(), string(value)})
	}
}

// jsonFields names each value by its path, as in user.name. It refuses a name that an object has twice.
func jsonFields(body []byte) (fields []field, _ error) {
	if !jsontext.Value(body).IsValid() {
		return nil, errEncoding
	}
	decoder := jsontext.NewDecoder(bytes.NewReader(body))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return fields, nil //nolint:nilerr // The body is valid, so this is its end.
		}
		container, length := decoder.StackIndex(decoder.StackDepth())
		isName := container == '{' && length%2 == 1
		if !isName && !slices.Contains([]jsontext.Kind{'{', '}', '[', ']'}, token.Kind()) {
			value := token.String()
			fields = append(fields, field{strings.Join(slices.Collect(decoder.StackPointer().Tokens()), "."), value})
		}
	}
}
