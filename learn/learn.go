package learn

import "github.com/wayfare-market/wayfare/skill"

// Learn returns the skills in recordings.
func Learn([]Recording, string) ([]*skill.Skill, error) {
	return nil, refuse(CodeUnsupported, "this build cannot learn")
}
