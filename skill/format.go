package skill

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/skill/internal/formatv1"
)

// NewestFormat is the newest version of the format that this package reads. It reads every earlier one too.
//
// A skill is labelled with the oldest version that has everything it uses, so that as many agents as possible can run
// it. Marshal and Digest work the label out themselves, so an edit cannot leave it wrong.
const NewestFormat = "wayfare/v2"

const formatPrefix = "wayfare/v"

// ErrNewerFormat means that a skill was written for a later release.
var ErrNewerFormat = errors.New("this version of Wayfare is too old for the skill; upgrade Wayfare")

// FormatNumber returns 2 for "wayfare/v2", and 0 for text that names no version.
func FormatNumber(format string) int {
	number, err := strconv.ParseUint(strings.TrimPrefix(format, formatPrefix), 10, 15)
	if err != nil || FormatName(int(number)) != format {
		return 0
	}
	return int(number)
}

// FormatName returns "wayfare/v2" for 2.
func FormatName(number int) string { return formatPrefix + strconv.Itoa(number) }

// RefuseNewer returns an error that wraps ErrNewerFormat if format is later than NewestFormat.
func RefuseNewer(format string) error {
	if FormatNumber(format) > FormatNumber(NewestFormat) {
		return fmt.Errorf("%w: the skill is %s, and this version reads up to %s", ErrNewerFormat, format, NewestFormat)
	}
	return nil
}

// NeededFormat returns the oldest version of the format whose agents can read and run the skill.
func (s *Skill) NeededFormat() string {
	if s.beyondV1() != nil {
		return NewestFormat
	}
	return Format
}

// Relabel sets the skill's Format to its NeededFormat.
func (s *Skill) Relabel() { s.Format = s.NeededFormat() }

// labelled returns a shallow copy of the skill with the right label.
func (s *Skill) labelled() *Skill {
	copied := *s
	copied.Relabel()
	return &copied
}

// beyondV1 names the first thing in the skill that wayfare/v1 lacks.
func (s *Skill) beyondV1() error {
	encoded, _ := json.Marshal(s) // Strings, numbers and lists always encode.
	return formatv1.Check(encoded)
}

// settleLabel lowers a file's label if it is newer than the skill needs. It refuses one that is too old, since the
// file then promises that older agents can run it when they cannot.
func (s *Skill) settleLabel() error {
	switch feature := s.beyondV1(); {
	case feature == nil:
		s.Format = Format
	case s.Format == Format:
		return fmt.Errorf("invalid skill: it says %s, which does not have %w; label it %s", Format, feature, NewestFormat)
	}
	return nil
}

func (v *validator) format(format string) {
	if v.err == nil {
		v.err = RefuseNewer(format)
	}
	v.require(FormatNumber(format) > 0, "its format is %.40q, and this version of Wayfare reads %s and %s",
		format, Format, NewestFormat)
}
