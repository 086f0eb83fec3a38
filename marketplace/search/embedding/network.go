package embedding

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

// starting guards ONNX Runtime's environment, of which a process has one.
var starting sync.Mutex

func startRuntime(library string) error {
	starting.Lock()
	defer starting.Unlock()
	if ort.IsInitialized() {
		return nil
	}
	ort.SetSharedLibraryPath(library)
	if err := ort.InitializeEnvironment(); err != nil {
		return fmt.Errorf("start ONNX Runtime: %w", err)
	}
	return ort.DisableTelemetry()
}

// network is the model's weights, ready to run from many goroutines.
type network struct{ session *ort.DynamicAdvancedSession }

func loadNetwork(library, weights string) (*network, error) {
	if err := startRuntime(library); err != nil {
		return nil, err
	}
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer destroy(options)
	// Memory patterns are planned per input length, and ours vary.
	if err := errors.Join(options.SetIntraOpNumThreads(1), options.SetMemPattern(false)); err != nil {
		return nil, err
	}
	session, err := ort.NewDynamicAdvancedSession(weights,
		[]string{"input_ids", "attention_mask", "token_type_ids"}, []string{"last_hidden_state"}, options)
	if err != nil {
		return nil, err
	}
	return &network{session}, nil
}

func (n *network) free() { destroy(n.session) }

// sums returns, for each text, the sum of its tokens' states. Shorter texts are padded, and the padding is masked.
func (n *network) sums(texts [][]int64) ([][]float32, error) {
	length := len(slices.MaxFunc(texts, func(a, b []int64) int { return len(a) - len(b) }))
	size := len(texts) * length
	tokens, mask := make([]int64, size), make([]int64, size)
	for i, text := range texts {
		copy(tokens[i*length:], text)
		copy(mask[i*length:], slices.Repeat([]int64{1}, len(text)))
	}
	var inputs []ort.Value
	for _, values := range [][]int64{tokens, mask, make([]int64, size)} {
		input, err := ort.NewTensor(ort.NewShape(int64(len(texts)), int64(length)), values)
		if err != nil {
			return nil, err
		}
		defer destroy(input)
		inputs = append(inputs, input)
	}
	outputs := []ort.Value{nil}
	if err := n.session.Run(inputs, outputs); err != nil {
		return nil, err
	}
	defer destroy(outputs[0])
	states, ok := outputs[0].(*ort.Tensor[float32])
	if !ok || len(states.GetData()) < len(tokens) {
		return nil, errors.New("the model does not give a state of 32-bit floats for each token")
	}
	width := len(states.GetData()) / size
	sums := make([][]float32, len(texts))
	for i, text := range texts {
		sums[i] = sum(states.GetData()[i*length*width:][:len(text)*width], width)
	}
	return sums, nil
}

// sum adds the tokens' states, which gives the direction of their mean.
func sum(states []float32, width int) []float32 {
	vector := make([]float32, width)
	for state := range slices.Chunk(states, width) {
		for i, value := range state {
			vector[i] += value
		}
	}
	return vector
}

// destroy frees native memory. A failure leaves nothing that a caller could do.
func destroy(native interface{ Destroy() error }) { _ = native.Destroy() }
