// Package readback is the language in which a publisher says how a write is seen to take effect. It sends nothing.
package readback

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
)

// Key is the name under which a probe carries its Plan. No input can have this name. A plan is thereby stored,
// versioned, rolled back and purged with the probe that it belongs to.
const Key = "@read_back"

// A Plan names the read that shows a write. Package api documents its fields, as ReadBack.
type Plan struct {
	Page        string            `json:"page,omitempty"`
	Skill       string            `json:"skill,omitempty"`
	Inputs      map[string]string `json:"inputs,omitempty"`
	Setup       string            `json:"setup,omitempty"`
	SetupInputs map[string]string `json:"setup_inputs,omitempty"`
	Gone        bool              `json:"gone,omitempty"`
}

// Join returns a probe that carries the inputs and p.
func (p Plan) Join(inputs map[string]string) map[string]string {
	text, _ := json.Marshal(p) // Strings always encode.
	probe := map[string]string{Key: string(text)}
	maps.Copy(probe, inputs)
	return probe
}

// Split returns a probe's inputs, and its plan if it has one.
func Split(probe map[string]string) (inputs map[string]string, _ *Plan) {
	inputs = maps.Clone(probe)
	delete(inputs, Key)
	var p Plan
	if json.Unmarshal([]byte(probe[Key]), &p) != nil {
		return inputs, nil
	}
	return inputs, &p
}

// In reports whether a probe carries a plan.
func In(probe map[string]string) bool { return probe[Key] != "" }

// Changes returns the fresh placeholders that the write must bring into the read, and those that it must take out.
// A write with no fresh value of its own moves the setup's record, as closing an issue does.
func (p Plan) Changes(inputs map[string]string) (appear, vanish []string) {
	made := FreshIn(p.SetupInputs)
	appear = slices.DeleteFunc(FreshIn(inputs), func(name string) bool { return slices.Contains(made, name) })
	switch {
	case p.Gone:
		return appear, made
	case len(appear) == 0:
		return made, nil
	default:
		return appear, nil
	}
}

// NamesRecord reports whether the inputs single out the record that the setup made.
func (p Plan) NamesRecord(inputs map[string]string) bool {
	made := FreshIn(p.SetupInputs)
	return usesMade(inputs) || slices.ContainsFunc(FreshIn(inputs), func(name string) bool { return slices.Contains(made, name) })
}

// Check returns an error if the plan could prove nothing about a write with these inputs.
func (p Plan) Check(inputs map[string]string) error {
	appear, vanish := p.Changes(inputs)
	page := map[string]string{"page": p.Page}
	known := slices.Concat(FreshIn(inputs), FreshIn(p.SetupInputs))
	switch {
	case (p.Page == "") == (p.Skill == ""):
		return errors.New("a read-back names either a page or a listed skill")
	case p.Page != "" && (!isPath(p.Page) || len(p.Inputs) > 0):
		return errors.New("a read-back's page is a path such as /notes?sort=new, and takes no inputs")
	case p.Skill != "" && !skill.ValidID(p.Skill), p.Setup != "" && !skill.ValidID(p.Setup):
		return errors.New("a read-back names a skill by its id")
	case p.Setup == "" && (p.Gone || len(p.SetupInputs) > 0 || usesMade(inputs) || usesMade(p.Inputs) || usesMade(page)):
		return errors.New("the read-back needs a setup: a listed write that first makes the record")
	case usesMade(p.SetupInputs):
		return errors.New("the setup cannot take a value from its own result")
	case p.Gone && len(vanish) == 0:
		return errors.New("put {fresh} in one of the setup's inputs, so that its record can be seen to go")
	case len(appear)+len(vanish) == 0:
		return errors.New("put {fresh} in one of the probe's values, so that the write can be told from what was there before")
	}
	for _, name := range slices.Concat(FreshIn(p.Inputs), FreshIn(page)) {
		if !slices.Contains(known, name) {
			return fmt.Errorf("the read-back uses %s, which neither the probe nor the setup writes", name)
		}
	}
	return nil
}

func isPath(page string) bool {
	u, err := url.Parse(page)
	return err == nil && strings.HasPrefix(page, "/") && !strings.HasPrefix(page, "//") && u.Fragment == ""
}
