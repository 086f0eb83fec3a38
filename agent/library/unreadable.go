package library

import "errors"

// Unreadable returns an error for each skill whose file cannot be read. Such a file is left as it is, and All passes
// over it.
func (lib *Library) Unreadable() (problems []error) {
	ids, _ := lib.IDs() // All reports a folder that cannot be listed.
	for _, id := range ids {
		if _, err := lib.Get(id); err != nil && !errors.Is(err, ErrNotInstalled) {
			problems = append(problems, err)
		}
	}
	return problems
}
