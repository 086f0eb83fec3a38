package searchbench

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/wayfare-market/wayfare/internal/market/search"
	"github.com/wayfare-market/wayfare/loadtest/internal/stock"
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
	moods = strings.Fields("recent open public archived nearby popular pending saved cheapest upcoming shared featured local weekly")
)

const routesPerSite = 20

type writer struct{ *rand.Rand }

// pick favours the start of a list, as real text favours some words.
func (w writer) pick(list []string) string {
	return list[int(float64(len(list))*math.Pow(w.Float64(), 2))]
}

func (w writer) skills(from, to int) ([]*skill.Skill, error) {
	var skills []*skill.Skill
	for i := from; i < to; i++ {
		verb, topic, detail := w.pick(verbs), w.pick(topics), w.pick(details)
		s, err := stock.Endpoint{
			Domain: fmt.Sprintf("site%d.invalid", i/routesPerSite), Path: fmt.Sprintf("/%s/{id}/%s/%s/v%d", topic, detail, verb, i%routesPerSite),
			Description: fmt.Sprintf("%s the %s of a %s %s. Returns each %s with its %s, %s and %s.",
				verb, detail, w.pick(moods), topic, w.pick(topics), w.pick(details), w.pick(details), w.pick(details)),
		}.Skill(fmt.Sprintf("route-%d", i))
		if err != nil {
			return nil, err
		}
		skills = append(skills, s)
	}
	return skills, nil
}

func (w writer) query() string {
	return fmt.Sprintf("I want to %s the %s and %s of my %s %s", w.pick(verbs), w.pick(details), w.pick(details), w.pick(moods), w.pick(topics))
}

// A copier embeds its first texts with the model, and gives later ones perturbed copies of those vectors.
type copier struct {
	search.Embedder
	random    *rand.Rand
	originals [][]float32
}

const (
	originals = 10_000
	// noise leaves a copy at a cosine of about 0.9 to its original.
	noise = 0.025
)

func (c *copier) Embed(ctx context.Context, texts ...string) ([][]float32, error) {
	if len(c.originals) < originals {
		vectors, err := c.Embedder.Embed(ctx, texts...)
		c.originals = append(c.originals, vectors...)
		return vectors, err
	}
	vectors := make([][]float32, len(texts))
	for i := range vectors {
		var squares float32
		for _, value := range c.originals[c.random.IntN(len(c.originals))] {
			value += noise * float32(c.random.NormFloat64())
			vectors[i], squares = append(vectors[i], value), squares+value*value
		}
		for j := range vectors[i] {
			vectors[i][j] /= float32(math.Sqrt(float64(squares)))
		}
	}
	return vectors, nil
}
