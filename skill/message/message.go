// Package message reads the messages of streams and WebSockets, and makes a step's response from them.
// Learning and replay share it, so what was learned from a recording's messages means the same on the site.
package message

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A Message is one event, line or frame.
type Message struct {
	// Event is the name that the transport gave it, if any.
	Event string
	Data  []byte
}

// Value returns the data as JSON if it is an object or a list, and otherwise as text.
func (m Message) Value() any {
	if value, err := codec.ParseJSON(string(m.Data)); err == nil && json.Valid(m.Data) {
		return value
	}
	var quoted string
	if bytes.HasPrefix(m.Data, []byte(`"`)) && json.Unmarshal(m.Data, &quoted) == nil {
		return quoted
	}
	return string(m.Data)
}

// Tree returns the message as conditions see it.
func (m Message) Tree() any { return map[string]any{"event": m.Event, "data": m.Value()} }

// Filled returns conditions with their placeholders replaced by values.
func Filled(conditions []skill.Condition, lookup extract.Lookup) ([]skill.Condition, error) {
	filled := slices.Clone(conditions)
	for i := range filled {
		var err error
		if filled[i].Equals, err = template.Fill(filled[i].Equals, template.Plain, lookup); err != nil {
			return nil, err
		}
	}
	return filled, nil
}

// Holds reports whether a JSON value meets every one of some filled conditions.
func Holds(tree any, conditions ...skill.Condition) bool {
	for _, condition := range conditions {
		if !slices.ContainsFunc(extract.At(tree, condition.Path), func(value any) bool { return meets(value, condition.Equals) }) {
			return false
		}
	}
	return true
}

func meets(value any, want string) bool {
	text, isScalar := extract.Scalar(value)
	if want != "" {
		return isScalar && words.Fold(text) == words.Fold(want)
	}
	switch value := value.(type) {
	case []any:
		return len(value) > 0
	case map[string]any:
		return len(value) > 0
	default:
		return text != ""
	}
}

// failureWords make a verdict stricter and never looser. A failure in other words ends the run at its bound.
var failureWords = words.NewSet("error errored err exception fail failed failure aborted cancelled canceled rejected " +
	"expired crashed killed revoked timeout fehler fehlgeschlagen abgebrochen erreur échec echec échoué annulé " +
	"fallido fallo cancelado errore fallito annullato erro falhou mislukt fout błąd ошибка 失败 失敗")

// IsFailure reports whether a state's name says that something failed.
func IsFailure(state string) bool {
	return len(state) <= 32 && len(strings.Fields(state)) <= 2 && failureWords.In(state)
}

// reportsFailure reports whether a message says that it is an error.
func reportsFailure(tree any) bool {
	envelope, _ := tree.(map[string]any)
	if event, _ := envelope["event"].(string); IsFailure(event) {
		return true
	}
	members, _ := envelope["data"].(map[string]any)
	for _, key := range []string{"type", "event", "msg", "msg_type", "kind"} {
		if kind, _ := members[key].(string); IsFailure(kind) {
			return true
		}
	}
	return !extract.IsBlank(members["error"]) || !extract.IsBlank(members["errors"])
}
