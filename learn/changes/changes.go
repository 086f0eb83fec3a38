// Package changes compares a JSON document that a page read with the one that it sent back.
//
// It finds a change only if package amend can repeat it on another document: members that were set or left out, and
// items that were added to the end of a list, in the document itself or in one row of it.
package changes

import (
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill/amend"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

// A Change is what a page did to a document.
type Change struct {
	// Patch is what amend.Apply merges.
	Patch any
	// Row is the item of a list that Patch belongs to, as it was read, and Rows points to that list's items.
	// Without them, Patch belongs to the document.
	Row  any
	Rows string
	// Set lists the scalars of Patch that are not in an added item.
	Set []Member
}

// A Member is a scalar that the page set.
type Member struct {
	Key      string
	Old, New any
	// Existed says that the document had the member, if only as null.
	Existed bool
}

// Between returns the change that makes sent from old, if there is one and it can be repeated.
func Between(old, sent any) (Change, bool) { return between("", old, sent) }

func between(path string, old, sent any) (Change, bool) {
	var c comparison
	patch := c.value(path, old, sent, true)
	switch {
	case c.unrepeatable || len(c.rows) > 1:
		return Change{}, false
	case len(c.rows) == 1:
		return c.rows[0], isScratch(patch)
	default:
		return Change{Patch: patch, Set: c.set}, patch != nil
	}
}

// A comparison collects what it finds on its way through one record.
type comparison struct {
	set          []Member
	rows         []Change
	unrepeatable bool
}

// value returns the patch for an object or a list, or nil if it needs none.
func (c *comparison) value(path string, old, sent any, isRecord bool) any {
	switch sent := sent.(type) {
	case map[string]any:
		if members, isObject := old.(map[string]any); isObject || old == nil {
			return c.object(path, members, sent, isRecord)
		}
	case []any:
		if items, isList := old.([]any); isList || old == nil {
			return c.list(path, items, sent)
		}
	}
	c.unrepeatable = true
	return nil
}

func (c *comparison) object(path string, old, sent map[string]any, isRecord bool) any {
	patch := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(sent)) {
		was, existed := old[key]
		now := sent[key]
		_, isScalar := extract.Scalar(now)
		switch {
		case isBookkeeping(key) || fingerprint(was) == fingerprint(now):
		case isScalar:
			patch[key], c.set = now, append(c.set, Member{Key: key, Old: was, New: now, Existed: existed})
		default:
			if inner := c.value(extract.Child(path, key), was, now, false); inner != nil {
				patch[key] = inner
			}
		}
	}
	for key, was := range old {
		// A page may leave out a member because it is empty, or a group's settings because the group is off. Another
		// record's must stay. What it leaves out of the record although it has a value, it does not mean to send.
		if _, isSent := sent[key]; !isSent && isRecord && (!isEmpty(was) || sensitive.IsSecretName(key)) {
			patch[key] = nil
		}
	}
	if len(patch) == 0 {
		return nil
	}
	return patch
}

// list ignores the order of the items that were kept, since pages sort their lists for showing.
func (c *comparison) list(path string, old, sent []any) any {
	lost, added := without(old, sent), without(sent, old)
	switch {
	case len(lost) == 0 && len(added) == 0:
	case len(lost) == 0 && amend.Text(added) == amend.Text(sent[len(old):]):
		return added
	case len(lost) == 1 && len(added) == 1 && isSameRecord(lost[0], added[0]):
		row, ok := between(path+"/*", lost[0], added[0])
		if row.Row == nil {
			row.Row, row.Rows = lost[0], path+"/*"
		}
		c.rows, c.unrepeatable = append(c.rows, row), c.unrepeatable || !ok
	default:
		c.unrepeatable = true
	}
	return nil
}

// isSameRecord tells a row that was edited from one that was replaced by another.
func isSameRecord(old, sent any) bool {
	members, _ := sent.(map[string]any)
	return len(members) > 0 && 2*Shared(old, sent) >= len(members)
}

// Shared counts the members that two objects have with equal values.
func Shared(old, sent any) (count int) {
	was, _ := old.(map[string]any)
	now, _ := sent.(map[string]any)
	for key, value := range now {
		if before, existed := was[key]; existed && fingerprint(before) == fingerprint(value) {
			count++
		}
	}
	return count
}

// without returns the items that have no equal among others.
func without(items, others []any) (left []any) {
	counts := map[string]int{}
	for _, other := range others {
		counts[fingerprint(other)]++
	}
	for _, item := range items {
		key := fingerprint(item)
		if counts[key]--; counts[key] < 0 {
			left = append(left, item)
		}
	}
	return left
}

// fingerprint is equal for values that differ only in empty members and in bookkeeping.
func fingerprint(value any) string { return amend.Text(essence(value)) }

func essence(value any) any {
	switch value := value.(type) {
	case map[string]any:
		kept := map[string]any{}
		for key, member := range value {
			if member = essence(member); member != nil && !isBookkeeping(key) {
				kept[key] = member
			}
		}
		if len(kept) == 0 {
			return nil
		}
		return kept
	case []any:
		if len(value) == 0 {
			return nil
		}
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = essence(item)
		}
		return items
	}
	if value == "" {
		return nil
	}
	return value
}

func isEmpty(value any) bool {
	text, _ := extract.Scalar(value)
	return essence(value) == nil || text == "0" || text == "false"
}

// isBookkeeping recognises the keys that AngularJS puts on each row that it shows, such as $$hashKey.
func isBookkeeping(key string) bool { return strings.HasPrefix(key, "$$") }

// isScratch reports whether a patch holds only the texts that a page keeps for its own forms, such as _portsAsText.
func isScratch(patch any) bool {
	members, isObject := patch.(map[string]any)
	for key, member := range members {
		_, isText := member.(string)
		isFormText := isText && strings.HasPrefix(key, "_")
		if member == nil || !isFormText && !isScratch(member) {
			return false
		}
	}
	return isObject || patch == nil
}
