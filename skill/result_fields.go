package skill

import (
	"slices"
	"strings"
)

const (
	maxResultFields     = 20
	maxResultFieldBytes = 60
)

// ResultFields names the first values of a result, such as "rows.price", for a caller who must choose among skills.
func (s *Skill) ResultFields() []string {
	names := []string{}
	for _, field := range s.Outcome.ShownFields() {
		steps := slices.DeleteFunc(strings.Split(field.Path, "/"), func(step string) bool { return step == "" || step == "*" })
		name := pointerEscapes.Replace(strings.Join(steps, "."))
		isValue := field.Type != TypeObject && field.Type != TypeArray
		isShown := name != "" && len(name) <= maxResultFieldBytes && !strings.ContainsRune(name, 0)
		if isValue && isShown && len(names) < maxResultFields && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// PointerKeys splits a JSON Pointer at its slashes, and unescapes each key. The first key of "/a" is empty.
func PointerKeys(pointer string) []string {
	keys := strings.Split(pointer, "/")
	for i, key := range keys {
		keys[i] = pointerEscapes.Replace(key)
	}
	return keys
}
