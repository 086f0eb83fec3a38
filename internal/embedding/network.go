package embedding

import (
	"errors"
	"fmt"
	"math"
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

func (n *network) embed(tokens []int64) ([]float32, error) {
	length := int64(len(tokens))
	var inputs []ort.Value
	for _, values := range [][]int64{tokens, slices.Repeat([]int64{1}, len(tokens)), make([]int64, length)} {
		input, err := ort.NewTensor(ort.NewShape(1, length), values)
		if err != nil {
			return nil, err
		}
		defer destroy(input)
		inputs = append(inputs, input)
	}
	states, err := ort.NewEmptyTensor[float32](ort.NewShape(1, length, Dimensions))
	if err != nil {
		return nil, err
	}
	defer destroy(states)
	if err := n.session.Run(inputs, []ort.Value{states}); err != nil {
		return nil, err
	}
	return pool(states.GetData()), nil
}

// pool returns the direction of the mean of the tokens' states, which is that of their sum.
func pool(states []float32) []float32 {
	vector := make([]float32, Dimensions)
	for state := range slices.Chunk(states, Dimensions) {
		for i, value := range state {
			vector[i] += value
		}
	}
	var squares float64
	for _, value := range vector {
		squares += float64(value) * float64(value)
	}
	norm := float32(math.Sqrt(squares))
	for i := range vector {
		vector[i] /= norm
	}
	return vector
}

// destroy frees native memory. A failure leaves nothing that a caller could do.
func destroy(native interface{ Destroy() error }) { _ = native.Destroy() }
