package cookies

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"github.com/wayfare-market/wayfare/internal/encoded"
)

// Plain returns a cookie's value as a script reads it, without percent escapes.
func Plain(cookie *http.Cookie) string {
	if plain, err := url.PathUnescape(cookie.Value); err == nil {
		return plain
	}
	return cookie.Value
}

// Members returns the strings of a cookie that holds a JSON object, each under a name such as cookie.user.token.
func Members(cookie *http.Cookie) map[string]string {
	members := map[string]string{}
	var add func(name string, value json.RawMessage, depth int)
	add = func(name string, value json.RawMessage, depth int) {
		const maxDepth = 4
		var text string
		var object map[string]json.RawMessage
		if json.Unmarshal(value, &object) == nil && depth < maxDepth {
			for key, member := range object {
				add(name+"."+key, member, depth+1)
			}
		} else if depth > 0 && json.Unmarshal(value, &text) == nil {
			members[name] = text
		}
	}
	// Express puts j: before a cookie's JSON, and Supabase puts base64- before JSON in base64.
	text := strings.TrimPrefix(strings.TrimPrefix(Plain(cookie), "j:"), "base64-")
	if plain, ok := encoded.Text(text); ok {
		text = plain
	}
	add(cookie.Name, json.RawMessage(text), 0)
	return members
}
