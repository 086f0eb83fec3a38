package embedding

import (
	"strings"
	"unicode"

	"github.com/gomlx/go-huggingface/tokenizers/api"
	"github.com/gomlx/go-huggingface/tokenizers/hftokenizer"
	"golang.org/x/text/unicode/norm"
)

const (
	// maxTokens is the limit that the model's authors set, [CLS] and [SEP] included.
	maxTokens = 256
	// maxBytes bounds the work on a huge text, far beyond where real text reaches maxTokens.
	maxBytes = 32 << 10
)

type tokenizer struct{ wordPiece *hftokenizer.Tokenizer }

func loadTokenizer(path string) (*tokenizer, error) {
	wordPiece, err := hftokenizer.NewFromFile(nil, path)
	if err != nil {
		return nil, err
	}
	return &tokenizer{wordPiece}, wordPiece.With(api.EncodeOptions{AddSpecialTokens: true})
}

func (t *tokenizer) encode(text string) []int64 {
	ids := t.wordPiece.Encode(clean(text[:min(len(text), maxBytes)]))
	if len(ids) > maxTokens {
		ids = append(ids[:maxTokens-1], ids[len(ids)-1]) // The last is [SEP].
	}
	tokens := make([]int64, len(ids))
	for i, id := range ids {
		tokens[i] = int64(id)
	}
	return tokens
}

// clean does the steps of BERT's normaliser that hftokenizer leaves out. Without
// them, one soft hyphen or direction mark makes its whole word unknown.
func clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.In(r, unicode.Cf, unicode.Co):
			return -1
		case unicode.Is(unicode.Z, r):
			return ' '
		}
		return r
	}, norm.NFD.String(text))
}
