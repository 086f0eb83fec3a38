package judge

import (
	"encoding/json"
	"hash/fnv"
	"math"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// A Fingerprint is the smallest hashes of the words in an answer's values, sorted.
// It recognises the answer in another shape, though the answer is not kept.
type Fingerprint []int64

const (
	fingerprintSize = 128
	tellingWords    = 4
	// sameShare leaves room for a date or a counter.
	sameShare = 0.9
)

// FingerprintOf takes JSON.
func FingerprintOf(answer json.RawMessage) Fingerprint {
	f := Fingerprint{}
	for _, word := range words.InText(strings.ToLower(extract.Flatten(decode(answer)))) {
		hash := fnv.New64a()
		_, _ = hash.Write([]byte(word))
		// FNV leaves the high bits of short words alike, and the smallest must be a fair sample.
		f = append(f, int64(hash.Sum64()*0x9e3779b97f4a7c15>>1))
	}
	slices.Sort(f)
	f = slices.Compact(f)
	return f[:min(len(f), fingerprintSize)]
}

func (f Fingerprint) telling() bool { return len(f) >= tellingWords }

// shareIn estimates the share of f's words that other has.
func (f Fingerprint) shareIn(other Fingerprint) float64 {
	known := int64(math.MaxInt64)
	if len(other) == fingerprintSize {
		known = other[fingerprintSize-1]
	}
	var asked, found int
	for _, hash := range f {
		if hash <= known {
			asked++
		}
		if _, has := slices.BinarySearch(other, hash); has {
			found++
		}
	}
	return float64(found) / float64(max(asked, 1))
}
