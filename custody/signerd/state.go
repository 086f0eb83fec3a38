package signerd

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/custody/proof"
	"github.com/wayfare-market/wayfare/internal/durable"
)

// State is all that a signer remembers, apart from its keys. It is one JSON file.
type State struct {
	// Statement is the public part. Update raises its serial number.
	Statement custody.Statement `json:"statement"`

	// Orders are those that an admin has signed lately.
	Orders orders.Docket `json:"orders,omitzero"`

	// Log is the last head of the book's log that was signed.
	Log proof.Head `json:"log,omitzero"`

	// Payouts is what counts against each network's daily limit.
	Payouts map[string]spending `json:"payouts,omitempty"`
	// Moves paces each network's sweeps and moves between keys.
	Moves map[string]recentMoves `json:"moves,omitempty"`
}

// State returns a copy of the state.
func (s *Service) State() (State, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return decodeState(s.saved)
}

// Update lets change alter a copy of the state, and returns once that copy is on the disk. If change fails, or leaves
// a statement that is not valid, nothing is altered. Updates run one at a time, so change must make no request.
func (s *Service) Update(change func(*State) error) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.closed {
		return custody.Refuse(custody.Busy, "the signer is stopping")
	}
	state, err := decodeState(s.saved)
	if err != nil {
		return err
	}
	before, err := json.Marshal(state.Statement)
	if err != nil {
		return err
	}
	serial := state.Statement.Serial
	if err := change(&state); err != nil {
		return err
	}
	state.Statement.Serial = max(state.Statement.Serial, serial)
	after, err := json.Marshal(state.Statement)
	if err != nil {
		return err
	}
	if !bytes.Equal(before, after) {
		if err := s.folder.check(state.Statement); err != nil {
			return custody.Refuse(custody.Invalid, "%v", err)
		}
		state.Statement.Serial++
	}
	text, err := json.Marshal(state)
	if err != nil || bytes.Equal(text, s.saved) {
		return err
	}
	if err := durable.WriteFile(s.folder.path(stateFile), text); err != nil {
		return fmt.Errorf("save the signer's state: %w", err)
	}
	s.saved = text
	return nil
}

// decodeState refuses a field that it does not know. An older program would otherwise forget what a newer one must
// remember, the next time that it saves.
func decodeState(text []byte) (state State, _ error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&state); err != nil {
		return State{}, fmt.Errorf("read the signer's state: %w", err)
	}
	return state, nil
}

// Statement signs the present statement.
func (s *Service) Statement() (custody.Signed, error) {
	state, err := s.State()
	if err != nil {
		return custody.Signed{}, err
	}
	body, err := json.Marshal(state.Statement)
	if err != nil {
		return custody.Signed{}, err
	}
	return s.identity.Sign(custody.StatementDomain, body), nil
}
