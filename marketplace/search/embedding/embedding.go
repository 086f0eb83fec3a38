// Package embedding turns text into unit vectors, with a model in this process
// or behind an endpoint. A text's vector depends on that text and the model's
// Name alone, never on what else is being embedded.
package embedding

import (
	"context"
	"errors"
	"io"
	"math"
)

// Dimensions is the length of every vector, whatever the model's own.
const Dimensions = 384

// A Model is safe for concurrent use.
type Model interface {
	// Name identifies the model. Vectors compare only with others of the same name.
	Name() string
	// Embed returns one vector for each text.
	Embed(ctx context.Context, texts ...string) ([][]float32, error)
	Close()
}

// Config says where the model comes from. With no source it is all-MiniLM-L6-v2, from the hub.
type Config struct {
	// Progress receives messages about first-time downloads. It may be nil.
	Progress io.Writer
	// Folder holds a BERT model's tokenizer.json, and onnx/model.onnx or model.onnx.
	Folder string
	// Repository is OWNER/NAME or OWNER/NAME@REVISION on the Hugging Face hub. It is fetched once.
	Repository string
	Endpoint   *Endpoint
}

// Open loads the model. It sends no request to an endpoint, so a market can start while its endpoint is down.
func Open(ctx context.Context, config Config) (Model, error) {
	if config.Endpoint != nil {
		return config.Endpoint.open()
	}
	model, err := openONNX(ctx, config)
	if err != nil {
		return nil, err
	}
	return model, nil
}

// unit cuts a vector to Dimensions values, and scales it to length 1. A shorter one is padded with zeros, which changes
// no angle.
func unit(values []float32) ([]float32, error) {
	vector := make([]float32, Dimensions)
	copy(vector, values)
	var squares float64
	for _, value := range vector {
		squares += float64(value) * float64(value)
	}
	norm := float32(math.Sqrt(squares))
	if !(norm > 0 && norm <= math.MaxFloat32) {
		return nil, errors.New("the model gave a vector with no direction")
	}
	for i := range vector {
		vector[i] /= norm
	}
	return vector, nil
}
