package agent

import (
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/skill"
)

// Learn learns skills from recordings and installs them. The first is the one
// for the intent, if there is one. It makes no request, and publishes nothing.
func (a *Agent) Learn(recordings []learn.Recording, intent string) ([]*skill.Skill, error) {
	skills, err := learn.Learn(recordings, intent)
	if err != nil {
		return nil, err
	}
	for _, s := range skills {
		if err := a.install(s, source{}); err != nil {
			return nil, err
		}
	}
	return skills, nil
}
