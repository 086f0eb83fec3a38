package skill

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"
)

// MaxBytes is the size of the largest skill that Parse reads.
const MaxBytes = 256 << 10

// Parse reads and validates one skill from bytes that may be hostile.
func Parse(data []byte) (*Skill, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("the skill is larger than %d KiB", MaxBytes>>10)
	}
	var tree yaml.Node
	if err := yaml.Unmarshal(data, &tree); err != nil {
		return nil, fmt.Errorf("read skill: %w", err)
	}
	if tree.IsZero() {
		return nil, errors.New("the skill is empty")
	}
	if hasAlias(&tree) {
		return nil, errors.New("a skill cannot use YAML aliases")
	}
	// The label is read first, since a later format's fields would otherwise be reported as mistakes.
	var label struct{ Format string }
	_ = tree.Decode(&label) // The strict reading below reports any fault.
	if err := RefuseNewer(label.Format); err != nil {
		return nil, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	var s Skill
	if err := decoder.Decode(&s); err != nil {
		return nil, fmt.Errorf("read skill: %w", err)
	}
	if !errors.Is(decoder.Decode(&tree), io.EOF) {
		return nil, errors.New("a skill is one YAML document")
	}
	if err := s.Validate(); err != nil {
		return nil, err
	}
	if err := s.settleLabel(); err != nil {
		return nil, err
	}
	return &s, nil
}

func hasAlias(n *yaml.Node) bool {
	return n.Kind == yaml.AliasNode || slices.ContainsFunc(n.Content, hasAlias)
}

// ErrLocalValues is returned for writing out a skill that was learned here, and so may hold its teacher's values.
var ErrLocalValues = errors.New("a learned skill may hold private values: marshal sharing.ShapeOf(skill) instead")

// Marshal returns the skill as the YAML that Parse reads. It refuses a skill that was learned here
// with [ErrLocalValues], so that private values cannot be written out by mistake.
func (s *Skill) Marshal() ([]byte, error) {
	if s.Local.Provenance != nil {
		return nil, ErrLocalValues
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(s.labelled()), encoder.Close()); err != nil {
		return nil, fmt.Errorf("write skill %s: %w", s.ID, err)
	}
	return out.Bytes(), nil
}

// Digest names this version of the skill in 64 hex digits, however its YAML was laid out.
func (s *Skill) Digest() string {
	canonical, _ := json.Marshal(s.labelled()) // Strings, numbers and lists always encode.
	sum := sha256.Sum256(canonical)
	return hex.EncodeToString(sum[:])
}
