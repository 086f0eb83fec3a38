package batch

import (
	"context"
	"errors"
	"slices"

	"github.com/wayfare-market/wayfare/agent/approval"
)

// needsYes reports whether an item writes or first uses a login, and has no yes for this version of its skill.
func (b *batch) needsYes(it item) bool {
	entry := b.stages.numbered(it.Step).entry
	hasYes := it.Approved == entry.Digest() && b.home.Within(it.ApprovedAt, yesLifetime)
	return (it.Writes || entry.NeedsApproval()) && !hasYes
}

// unapproved returns the items of every step that are known and need a yes, in the order in which they would run.
func (b *batch) unapproved() []item {
	items := slices.DeleteFunc(b.waiting(), func(it item) bool { return !b.needsYes(it) })
	slices.SortStableFunc(items, func(x, y item) int { return x.Step - y.Step })
	return items
}

func (b *batch) listOf(items []item) approval.List {
	list := approval.List{MoreMayFollow: slices.ContainsFunc(b.stages, func(s *stage) bool {
		return !slices.Contains(b.listed, s.number) && s.entry.WritesWith(s.Inputs)
	})}
	for _, it := range items {
		list.Calls = append(list.Calls, approval.Listed{Entry: b.stages.numbered(it.Step).entry, Inputs: it.Inputs, Writes: it.Writes})
	}
	for _, it := range b.items {
		if it.hasFailed() {
			list.Failed++
		}
	}
	return list
}

func (b *batch) ask(ctx context.Context) error {
	if err := b.keep(); err != nil {
		return err
	}
	parked, err := b.approvals.ParkList(ctx, b.id+"-"+randomName(4), b.listOf(b.unapproved()))
	if err != nil {
		return err
	}
	return b.record(change{Asked: &parked.ID})
}

// hear looks for the person's answer. A yes counts only if the list is still the one that they were shown.
func (b *batch) hear() error {
	items := b.unapproved()
	parked, err := b.approvals.Get(b.asked)
	switch {
	case errors.Is(err, approval.ErrNotFound):
		return b.drop("the person refused the list, or did not answer in time")
	case err != nil:
		return err
	case parked.List != b.listOf(items).Digest():
		return errors.Join(b.record(change{Asked: new("")}), b.approvals.Deny(parked.ID))
	case !parked.Approved:
		b.question = &parked
		return nil
	}
	if err := b.approvals.UseList(parked.ID); err != nil {
		return err
	}
	return b.approve(items)
}

func (b *batch) approve(items []item) error {
	if len(items) == 0 {
		return nil
	}
	if err := b.keep(); err != nil {
		return err
	}
	for i, it := range items {
		items[i].Approved, items[i].ApprovedAt = b.stages.numbered(it.Step).entry.Digest(), b.home.Now()
	}
	return b.record(change{Items: items, Asked: new("")})
}
