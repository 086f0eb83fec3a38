package skill

// A Key is a place at which every recorded answer held an input, as the record of a parcel holds its number.
// An answer with another value there is the site's substitute for what was asked.
type Key struct {
	Input string `yaml:"input" json:"input"`
	// In is empty for a place in the result. It is JSON or HTML for one elsewhere in the response.
	In string `yaml:"in,omitempty" json:"in,omitempty"`
	// Path is a JSON Pointer. On a page, the place is the value with this Label, or with none the headings.
	Path  string `yaml:"path,omitempty" json:"path,omitempty"`
	Label string `yaml:"label,omitempty" json:"label,omitempty"`
	// Strict says that the input picked one record. Otherwise it may be a search, whose hits need not hold it, and
	// only a value that resembles the input is refused.
	Strict bool `yaml:"strict,omitempty" json:"strict,omitempty"`
}

// MaxKeys bounds the keys of an outcome.
const MaxKeys = 12

func (v *validator) keys(keys []Key) {
	v.require(len(keys) <= MaxKeys, "like has more than %d keys", MaxKeys)
	for _, key := range keys {
		v.require(key.In == "" || key.In == JSON || key.In == HTML, "a key is in the result, in %s or in %s", JSON, HTML)
		if key.In == HTML {
			v.require(key.Path == "" && len(key.Label) <= MaxLabel && isText(key.Label), "a key on a page has a short label or none")
			continue
		}
		v.require(key.Path != "" && key.Label == "", "a key in data has a path and no label")
		v.path(JSON, key.Path)
	}
}
