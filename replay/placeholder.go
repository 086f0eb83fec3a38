package replay

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// checkPlaceholder fails a download that is the site's stand-in for a file that it lacks, such as "coming soon".
func checkPlaceholder(ctx context.Context, x *run) error {
	file := x.saver.received
	if file == nil {
		return nil
	}
	err := checkEachDoubted(x, func(in skill.Input) (bool, error) {
		other, err := resultFor(ctx, x, in.Name, in.Nonsense(x.call.Inputs[in.Name]))
		if other == nil {
			return false, noteExact(x, in, err)
		}
		var theirs savedFile
		err = json.Unmarshal(other, &theirs)
		return theirs.SHA256 == file.SHA256, err
	})
	if err != nil {
		return err
	}
	for _, name := range x.skill.Outcome.Like.Headed {
		// A site that refuses nonsense has no placeholder, and may name a file as it likes.
		isExact := slices.Contains(x.skill.Local.Exact, name) || slices.Contains(x.result.Exact, name)
		if !isExact && !x.asksNonsense && !extract.Mentions(file.givenName, x.call.Inputs[name]) {
			return fail(CodeNotFound, "unlike the recorded files, this one is not named after the input %s, and may be a placeholder", name)
		}
	}
	return nil
}
