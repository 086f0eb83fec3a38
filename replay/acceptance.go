package replay

import (
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// checkAccepted fails if a write's final response is not how the site accepted it in the recordings.
func checkAccepted(doc *extract.Doc, step skill.Step, wasRedirected bool) error {
	switch {
	case step.Accepted.Redirects && !wasRedirected:
		return diagnose(doc, fail(CodeRejected, "%s answered in place, where the site accepts it with a redirect", label(step)))
	case step.Accepted.NoError && extract.ShowsError(doc):
		return diagnose(doc, fail(CodeRejected, "%s led to a page that shows an error", label(step)))
	default:
		return nil
	}
}
