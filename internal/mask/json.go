package mask

import (
	"bytes"
	"encoding/json"
)

// JSON masks the names, strings and numbers of a valid document, which stays
// valid. A number that is a secret becomes a string.
func (m *Masker) JSON(document []byte) []byte {
	if m == nil {
		return document
	}
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	var masked []byte
	copied := 0
	for {
		from := int(decoder.InputOffset())
		token, err := decoder.Token()
		if err != nil {
			return append(masked, document[copied:]...)
		}
		text, _ := token.(string)
		// A short number is far likelier to be a count or an id.
		if number, ok := token.(json.Number); ok && len(number) >= Distinct {
			text = number.String()
		}
		if hidden := m.Text(text); hidden != text {
			from += bytes.IndexAny(document[from:], `"-0123456789`)
			quoted, _ := json.Marshal(hidden) // A string always encodes.
			masked = append(append(masked, document[copied:from]...), quoted...)
			copied = int(decoder.InputOffset())
		}
	}
}
