package skill

// An Acceptance is how a site answered a write in every recording. A site often refuses a form with a 200, on the
// very page that a success leads to, and that page may show what was typed because somebody else wrote it before.
type Acceptance struct {
	// Redirects says that the answer was a redirect. A page in its place is the form coming back.
	Redirects bool `yaml:"redirects,omitempty" json:"redirects,omitempty"`
	// NoError says that the write led to a page with no error in its markup or its address.
	NoError bool `yaml:"no_error,omitempty" json:"no_error,omitempty"`
}
