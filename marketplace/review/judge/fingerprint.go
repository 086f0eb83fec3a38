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

// A Fingerprint is a sample of the words in an answer's values: their smallest hashes, sorted (a MinHash sketch). The
// market does not keep answers, and this lets it recognise the same content later, even in another structure.
type Fingerprint []int64

const (
	fingerprintSize = 128
	// minDistinctiveWords is how many words an answer needs before a match is unlikely to be a coincidence.
	minDistinctiveWords = 4
	// sameShare is the share of words that two answers must have in common to count as the same. It leaves room for a
	// date or a counter that has changed.
	sameShare = 0.9
)

// FingerprintOf returns the fingerprint of a JSON answer.
func FingerprintOf(answer json.RawMessage) Fingerprint {
	f := Fingerprint{}
	for _, word := range words.InText(strings.ToLower(extract.Flatten(decode(answer)))) {
		hash := fnv.New64a()
		_, _ = hash.Write([]byte(word))
		// FNV gives short words similar high bits. The multiplication mixes them, so that the smallest hashes are a
		// fair sample.
		f = append(f, int64(hash.Sum64()*0x9e3779b97f4a7c15>>1))
	}
	slices.Sort(f)
	f = slices.Compact(f)
	return f[:min(len(f), fingerprintSize)]
}

func (f Fingerprint) isDistinctive() bool { return len(f) >= minDistinctiveWords }

// shareIn estimates the share of f's words that other has.
func (f Fingerprint) shareIn(other Fingerprint) float64 {
	// A full fingerprint says nothing of the hashes above its largest, so only f's hashes up to that one are compared.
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
