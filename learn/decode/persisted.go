package decode

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/learn/trace"
)

// A persistedQuery is a GraphQL request that names its document by a hash. A client sends the hash alone, and
// sends the request again with the document if the server does not know the hash.
type persistedQuery struct {
	trace.Exchange `json:"-"`

	Query      string          `json:"query"`
	Variables  json.RawMessage `json:"variables"`
	Extensions struct {
		PersistedQuery struct {
			Hash string `json:"sha256Hash"`
		} `json:"persistedQuery"`
	} `json:"extensions"`
}

func readPersistedQuery(x trace.Exchange) (persistedQuery, bool) {
	const marker = "persistedQuery"
	q := persistedQuery{Exchange: x}
	var err error
	switch {
	case bytes.Contains(x.RequestBody, []byte(marker)):
		err = json.Unmarshal(x.RequestBody, &q)
	case strings.Contains(x.URL, marker):
		_, query, _ := strings.Cut(x.URL, "?")
		values, _ := url.ParseQuery(query) // What can be read is returned.
		q.Query, q.Variables = values.Get("query"), json.RawMessage(values.Get("variables"))
		err = json.Unmarshal([]byte(values.Get("extensions")), &q.Extensions)
	}
	return q, err == nil && q.Extensions.PersistedQuery.Hash != ""
}

// key is equal for the requests that ask one server for one document.
func (q persistedQuery) key() string {
	address, _, _ := strings.Cut(q.URL, "?")
	return address + " " + q.Extensions.PersistedQuery.Hash
}

func (q persistedQuery) hasDocument() bool {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(q.Query))) == q.Extensions.PersistedQuery.Hash
}

func (q persistedQuery) wasUnknown() bool {
	body := q.ResponseBody
	return bytes.Contains(body, []byte(`"PersistedQueryNotFound"`)) || bytes.Contains(body, []byte(`"PERSISTED_QUERY_NOT_FOUND"`))
}

// sentLike returns the exchange as it would have been with the document, which whole has.
func (q persistedQuery) sentLike(whole persistedQuery) trace.Exchange {
	x := q.Exchange
	x.Method, x.URL, x.RequestBody = whole.Method, whole.URL, whole.RequestBody
	if address, query, _ := strings.Cut(whole.URL, "?"); len(whole.RequestBody) == 0 {
		pairs := strings.Split(query, "&")
		if at := slices.IndexFunc(pairs, func(pair string) bool { return strings.HasPrefix(pair, "variables=") }); at >= 0 {
			pairs[at] = "variables=" + url.QueryEscape(string(q.Variables))
		}
		x.URL = address + "?" + strings.Join(pairs, "&")
		return x
	}
	const key = `"variables":`
	theirs := slices.Concat([]byte(key), whole.Variables)
	if len(whole.Variables)+len(q.Variables) > 0 {
		if !bytes.Contains(whole.RequestBody, theirs) || !json.Valid(q.Variables) {
			return q.Exchange
		}
		x.RequestBody = bytes.Replace(whole.RequestBody, theirs, slices.Concat([]byte(key), q.Variables), 1)
	}
	if x.RequestHeader = x.RequestHeader.Clone(); x.RequestHeader == nil {
		x.RequestHeader = http.Header{}
	}
	for _, name := range []string{"Content-Type", "Origin"} {
		if value := whole.RequestHeader.Get(name); value != "" {
			x.RequestHeader.Set(name, value)
		}
	}
	return x
}

// WithDocuments gives each persisted GraphQL query its document, if any of the recordings sent that, and leaves out
// the tries that the server did not know. Recordings then agree whatever the server had cached, and the skill
// still works once the server has forgotten the hash.
func WithDocuments(recordings []trace.Recording) []trace.Recording {
	documents := map[string]persistedQuery{}
	for _, r := range recordings {
		for _, x := range r.Exchanges {
			if q, ok := readPersistedQuery(x); ok && q.hasDocument() {
				documents[q.key()] = q
			}
		}
	}
	if len(documents) == 0 {
		return recordings
	}
	completed := slices.Clone(recordings)
	for i, r := range recordings {
		completed[i].Exchanges = nil
		for _, x := range r.Exchanges {
			q, isPersisted := readPersistedQuery(x)
			if whole, isKnown := documents[q.key()]; isPersisted && isKnown && q.Query == "" {
				if q.wasUnknown() {
					continue
				}
				x = q.sentLike(whole)
			}
			completed[i].Exchanges = append(completed[i].Exchanges, x)
		}
	}
	return completed
}
