package searchbench

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/wayfare-market/wayfare/marketplace/search"
)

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
