package cataloguebench

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/dev/apps"
	"github.com/wayfare-market/wayfare/dev/catalogue"
	"github.com/wayfare-market/wayfare/replay"
)

// A buyer has a wallet and an installation of their own, and was never shown a task.
type buyer struct {
	catalogue.User
	site *apps.Installation
}

// try buys a skill, and runs each of its script's cases that no lesson had the number of.
func (b buyer) try(ctx context.Context, item catalogue.Item) error {
	install := []string{"install", item.Listing.ID}
	if !item.IsVerified() {
		install = append(install, "--confirm")
	}
	if err := b.Do(ctx, "", install...); err != nil {
		return err
	}
	// A guest's read must run unasked.
	confirm := item.SignsIn || item.Writes()
	var worst error
	for n := catalogue.Lessons; n < catalogue.Cases; n++ {
		c := item.Case(b.site.Data, n)
		err := item.Judge(ctx, b.site, c, func() (string, error) { return b.run(ctx, item.Listing.ID, c.Inputs, confirm) })
		if worst == nil || catalogue.VerdictOf(err) == catalogue.Wrong {
			worst = err
		}
	}
	return worst
}

// run returns the result alone. The rest of a report repeats the inputs, which must not pass for an answer.
func (b buyer) run(ctx context.Context, skill string, inputs map[string]string, confirm bool) (string, error) {
	args := append([]string{"run", skill, "--site", b.site.URL}, catalogue.Flags("--input", inputs)...)
	if confirm {
		args = append(args, "--confirm")
	}
	run, err := catalogue.Ask[struct {
		Status replay.Status
		Code   replay.Code
		Reason string
		Result json.RawMessage
	}](ctx, b.User, "", args...)
	cutShort := []replay.Code{replay.CodeTimeout, replay.CodeCancelled}
	if run.Status == replay.OutcomeUnknown || slices.Contains(cutShort, run.Code) {
		return "", fmt.Errorf("%s: %s", run.Status, run.Reason)
	}
	return string(run.Result), err
}
