package batch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/agent/rows"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// The statuses that a batch adds to those of a run.
const (
	// NotRun is that of an item which has not been done. Resuming the batch does it.
	NotRun replay.Status = "not_run"
	// Partial is that of a batch in which only some items succeeded.
	Partial replay.Status = "partial"
	// sending is saved before a write leaves. Whoever finds it in a journal cannot know whether the write arrived.
	sending replay.Status = "sending"
)

// CodeNotFed means that an earlier step's result did not give an item its inputs, so nothing was sent for it.
const CodeNotFed replay.Code = "not_fed"

// An item is one call of a batch.
type item struct {
	Index int `json:"index"`
	Step  int `json:"step"`
	// Run is the item's place in the caller's list.
	Run    int               `json:"run"`
	Inputs map[string]string `json:"inputs,omitempty"`
	// Carried has the fields of earlier steps that this item and those which it feeds take, by their source.
	Carried map[string]rows.Value `json:"carried,omitempty"`
	Writes  bool                  `json:"writes,omitempty"`
	// Approved is the digest of the version that the person allowed to make this call.
	Approved   string    `json:"approved,omitempty"`
	ApprovedAt time.Time `json:"approved_at,omitzero"`
	Ending
	Fee usdc.Amount `json:"fee,omitempty"`
}

// An Ending is how an item stands.
type Ending struct {
	Status replay.Status   `json:"status"`
	Result json.RawMessage `json:"result,omitempty"`
	Empty  bool            `json:"empty,omitempty"`
	// More says that the site has, or may have, pages that were not read.
	More       bool               `json:"more,omitempty"`
	Code       replay.Code        `json:"code,omitempty"`
	Reason     string             `json:"reason,omitempty"`
	FailedStep *replay.FailedStep `json:"failed_step,omitempty"`
	Choice     *replay.Choice     `json:"choice,omitempty"`
	// Effects lists the writes that were sent, if the item did not then succeed.
	Effects []string `json:"effects,omitempty"`
}

func endingOf(r replay.Result) Ending {
	if r.Status == replay.Succeeded {
		return Ending{Status: r.Status, Result: r.Result, Empty: r.Empty, More: r.More}
	}
	return Ending{Status: r.Status, Code: r.Code, Reason: r.Reason, FailedStep: r.FailedStep, Choice: r.Choice, Effects: r.Effects}
}

func failure(code replay.Code, format string, args ...any) Ending {
	return Ending{Status: replay.Failed, Code: code, Reason: fmt.Sprintf(format, args...)}
}

// newItem fills in a step's inputs. If they are not those of a call, the item has failed already.
func (b *batch) newItem(s *stage, run int, carried map[string]rows.Value) item {
	it := item{Step: s.number, Run: run, Inputs: map[string]string{}, Carried: carried, Ending: Ending{Status: NotRun}}
	maps.Copy(it.Inputs, s.Inputs)
	for _, name := range slices.Sorted(maps.Keys(s.sources)) {
		from := s.sources[name]
		if from.step == fromCaller {
			if value, given := b.Plan.given(run, from.name); given {
				it.Inputs[name] = value
			}
			continue
		}
		value := carried[from.String()]
		if problem := cmp.Or(value.Problem, b.stages.whySecret(from, carried, s)); problem != "" {
			it.Ending = failure(CodeNotFed, "%s cannot come from step %d: %s", name, from.step, problem)
			continue
		}
		it.Inputs[name] = value.Text
	}
	if it.Status == NotRun {
		it.Inputs = sharing.LocalInputs(s.entry.Skill, it.Inputs)
		b.anchorFiles(s, it.Inputs)
		it.Ending, it.Writes = s.check(it.Inputs), s.entry.WritesWith(it.Inputs)
	}
	return it
}

func (s *stage) check(inputs map[string]string) Ending {
	prepared, err := s.entry.Prepared()
	if err != nil {
		return failure(replay.CodeInvalidSkill, "%v", err)
	}
	if _, refused := prepared.Inputs(replay.Call{Inputs: inputs}); refused != nil {
		return failure(refused.Code, "%s", refused.Reason)
	}
	return Ending{Status: NotRun}
}

// anchorFiles keeps a path that the person typed the same file, if the batch is resumed from another folder.
func (b *batch) anchorFiles(s *stage, inputs map[string]string) {
	for name, value := range inputs {
		if input, _ := s.entry.Skill.Input(name); input.Type == skill.TypeFile {
			inputs[name] = b.anchored(value)
		}
	}
}

func (b *batch) anchored(path string) string {
	if b.Folder == "" || path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(b.Folder, path)
}

// firstItems returns the items of the steps that no other feeds. It also tries the inputs of the later steps, so that
// a chain does not begin what it cannot end.
func (b *batch) firstItems() (items []item, _ error) {
	runs := max(len(b.Plan.Each), 1)
	mayWrite := false
	var firstError error
	for _, s := range b.stages {
		// Any type of input takes a 1.
		standIns := map[string]rows.Value{}
		for _, from := range s.sources {
			standIns[from.String()] = rows.Value{Text: "1"}
		}
		var stepError error
		valid := 0
		for run := 1; run <= runs; run++ {
			it := b.newItem(s, run, standIns)
			if it.Carried, mayWrite = nil, mayWrite || it.Writes; it.Status == NotRun {
				valid++
			} else if stepError == nil {
				stepError = invalid("%s%s. Nothing was sent", b.placeOf(it), it.Reason)
			}
			if s.parent == fromCaller {
				items = append(items, it)
			}
		}
		if valid == 0 {
			return nil, stepError
		}
		firstError = cmp.Or(firstError, stepError)
	}
	if len(items) > MaxItems {
		return nil, invalid("these steps and inputs make %d calls, and a batch makes at most %d", len(items), MaxItems)
	}
	// Whoever corrected one row of a half-sent list, and ran it again, would send the other rows twice.
	if mayWrite && firstError != nil {
		return nil, firstError
	}
	return items, nil
}

func (b *batch) placeOf(it item) (place string) {
	if len(b.stages) > 1 {
		place = fmt.Sprintf("step %d: ", it.Step)
	}
	if len(b.Plan.Each) > 0 {
		place += fmt.Sprintf("item %d: ", it.Run)
	}
	return place
}

// fedItems returns a step's items: one for each row that its parent's results have left.
func (b *batch) fedItems(s *stage) (items []item) {
	fields := b.stages.fieldsFor(s)
	query := b.stages.numbered(s.parent).Query
	query.Fields = nil
	chosen, _ := choose(b.itemsOf(s.parent), query)
	for _, parent := range chosen {
		if parent.Status != replay.Succeeded || parent.Empty {
			continue
		}
		picked, err := rows.Pick(parent.view.Value, fields)
		if parent.view.Counts != nil && parent.view.Counts.Matched == 0 {
			// No row is left to show the fields, so the whole result is asked whether it has them.
			_, err = rows.Pick(parent.Result, fields)
			picked = nil
		}
		if err = cmp.Or(parent.err, err); err != nil {
			items = append(items, item{
				Step: s.number, Run: parent.Run, Ending: failure(CodeNotFed, "in step %d, %v", s.parent, err),
			})
			continue
		}
		for _, row := range picked[:min(len(picked), MaxItems+1)] {
			carried := map[string]rows.Value{}
			maps.Copy(carried, parent.Carried)
			for name, value := range row {
				carried[source{s.parent, name}.String()] = value
			}
			items = append(items, b.newItem(s, parent.Run, carried))
		}
		if len(b.items)+len(items) > MaxItems || inputBytes(items) > maxInputBytes {
			return []item{{Step: s.number, Ending: failure(replay.CodeTooLarge, "step %d gives more than a batch's %d calls "+
				"or %d MiB of inputs, so none of this step's was made: give it a where or a limit", s.parent, MaxItems, maxInputBytes>>20)}}
		}
	}
	return items
}

func inputBytes(items []item) (bytes int) {
	for _, it := range items {
		bytes += sizeOf(it.Inputs)
	}
	return bytes
}

// fieldsFor returns the fields of its parent that a step takes, or that the steps which it feeds take.
func (all stages) fieldsFor(s *stage) (fields []string) {
	for _, later := range all {
		for _, from := range later.sources {
			if from.step == s.parent && all.descends(later.number, s.number) {
				fields = append(fields, from.name)
			}
		}
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}
