package stock

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
)

// The catalogue is made of few words, so that nearly every word of a query is a common one.
var (
	verbs  = strings.Fields("get list search find show create update delete compare export count track cancel check download")
	topics = strings.Fields(`user order product account payment invoice event message file project issue review article photo video song album
		movie recipe restaurant hotel flight train bus ticket parcel weather job salary course book library patent lawsuit permit election
		stock currency loan mortgage apartment car bicycle doctor medicine vaccine pet plant garden museum concert podcast game team player
		match race tide earthquake satellite server domain certificate repository package dataset survey coupon auction donation contract`)
	details = strings.Fields(`name date price status location category rating owner title address history schedule summary language size
		colour duration distance availability popularity discount tax deadline author region capacity balance comment tag version
		licence warranty ingredient route forecast score rank symptom dosage quantity supplier brand genre season deposit refund`)
	moods = strings.Fields("recent open public archived nearby popular pending saved cheapest upcoming shared " +
		"featured local weekly")
)

const routesPerSite = 20

// A Writer invents skills and queries.
type Writer struct{ *rand.Rand }

// pick favours the start of a list, as real text favours some words.
func (w Writer) pick(list []string) string {
	return list[int(float64(len(list))*math.Pow(w.Float64(), 2))]
}

// SkillID is the id of a Writer's nth skill.
func SkillID(n int) string { return fmt.Sprintf("route-%d", n) }

// Skills returns the skills numbered from from, up to but not including to.
func (w Writer) Skills(from, to int) ([]*skill.Skill, error) {
	var skills []*skill.Skill
	for i := from; i < to; i++ {
		verb, topic, detail := w.pick(verbs), w.pick(topics), w.pick(details)
		s, err := Endpoint{
			Domain: fmt.Sprintf("site%d.invalid", i/routesPerSite),
			Path:   fmt.Sprintf("/%s/{id}/%s/%s/v%d", topic, detail, verb, i%routesPerSite),
			Description: fmt.Sprintf("%s the %s of a %s %s. Returns each %s with its %s, %s and %s.",
				verb, detail, w.pick(moods), topic, w.pick(topics), w.pick(details), w.pick(details), w.pick(details)),
		}.Skill(SkillID(i))
		if err != nil {
			return nil, err
		}
		skills = append(skills, s)
	}
	return skills, nil
}

// Query returns a search in the same words.
func (w Writer) Query() string {
	return fmt.Sprintf("I want to %s the %s and %s of my %s %s", w.pick(verbs), w.pick(details),
		w.pick(details), w.pick(moods), w.pick(topics))
}
