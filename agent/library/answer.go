package library

import (
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
)

// Used says in words which skill a call ran, so that its caller can notice that the wrong skill was chosen.
type Used struct {
	// Description is its author's words, and not to be trusted.
	Description string `json:"description"`
	Site        string `json:"site"`
	// Inputs are the caller's, under the skill's names.
	Inputs skill.Values `json:"inputs"`
}

// An Answer is a run's result, with the skill that gave it.
type Answer struct {
	replay.Result
	Skill string `json:"skill,omitempty"`
	// Used is set if the skill is installed.
	Used *Used `json:"used,omitempty"`
	// Notes say what else happened, such as why the market was passed over.
	Notes []advice.Text `json:"notes,omitempty"`
}

// Answer adds to a run's result the skill that gave it, and notes for the caller.
func (lib *Library) Answer(id string, call replay.Call, result replay.Result) Answer {
	return lib.Installations().Answer(id, Site{}, call, result)
}

// Answer is [Library.Answer] for a run on the installation that site names.
func (ins Installations) Answer(id string, site Site, call replay.Call, result replay.Result) Answer {
	answer := Answer{Result: result, Skill: id}
	if call.Pages > 1 && result.Status == replay.Succeeded && result.Pages == 0 {
		answer.Notes = []advice.Text{advice.Plain("Only one page was read, since the skill knows no way to another.")}
	}
	entry, err := ins.lib.GetAt(id, site)
	if err != nil {
		return answer
	}
	answer.Used = &Used{Description: entry.Skill.Description, Site: entry.Where(), Inputs: call.Inputs}
	if prepared, err := entry.Prepared(); err == nil && call.Resume != "" {
		if all, refused := prepared.Inputs(call); refused == nil {
			answer.Used.Inputs = all
		}
	}
	if answer.Used.Inputs == nil {
		answer.Used.Inputs = map[string]string{}
	}
	return answer
}
