package cookies

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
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
	var add func(name string, encoded json.RawMessage, depth int)
	add = func(name string, encoded json.RawMessage, depth int) {
		const maxDepth = 4
		var text string
		var object map[string]json.RawMessage
		if json.Unmarshal(encoded, &object) == nil && depth < maxDepth {
			for key, member := range object {
				add(name+"."+key, member, depth+1)
			}
		} else if depth > 0 && json.Unmarshal(encoded, &text) == nil {
			members[name] = text
		}
	}
	// Express puts j: before a cookie's JSON.
	add(cookie.Name, json.RawMessage(strings.TrimPrefix(Plain(cookie), "j:")), 0)
	return members
}
