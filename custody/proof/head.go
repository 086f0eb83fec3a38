package proof

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/wayfare-market/wayfare/custody"
)

// A Head is the state of the log at one moment, as the market's signer saw it.
type Head struct {
	// Size is the number of leaves, and Root their hash.
	Size int64     `json:"size"`
	Root tlog.Hash `json:"root"`
	// SignedAt is by the signer's clock. A log that has not grown is signed again, so an old head means a stopped log.
	SignedAt time.Time `json:"signed_at"`
	// Restarts are all the times that the signer was told to forget its last head, oldest first.
	Restarts []Restart `json:"restarts,omitempty"`
}

// A Restart is the operator's statement that the log no longer extends what was signed, as after restoring a backup.
type Restart struct {
	At     time.Time `json:"at"`
	Reason string    `json:"reason"`
	// Size is that of the head which was given up.
	Size int64 `json:"size"`
}

// A SignedHead is a head's text with the signature of the signer's identity key. The zero value is for a log that has
// no head yet.
type SignedHead struct {
	Text      string `json:"text"`
	Signature string `json:"signature"`
}

const headDomain custody.Domain = "log head"

// maxSize is far above any real log, and keeps the tree's arithmetic from overflowing.
const maxSize = 1 << 50

// Sign returns h, signed with key.
func (h Head) Sign(key custody.IdentityKey) (SignedHead, error) {
	text, err := json.Marshal(h)
	if err != nil {
		return SignedHead{}, fmt.Errorf("write a head: %w", err)
	}
	signature := key.Sign(headDomain, text).Signature
	return SignedHead{Text: string(text), Signature: base64.StdEncoding.EncodeToString(signature)}, nil
}

// Open returns the head if signer signed it. The zero SignedHead opens to the zero Head, which commits to nothing.
func (s SignedHead) Open(signer custody.Identity) (Head, error) {
	if s == (SignedHead{}) {
		return Head{}, nil
	}
	signature, err := base64.StdEncoding.DecodeString(s.Signature)
	if err == nil {
		_, err = signer.Open(headDomain, custody.Signed{Body: []byte(s.Text), Signature: signature})
	}
	if err != nil {
		return Head{}, fmt.Errorf("the log's head is not signed by %s", signer)
	}
	return s.Unchecked()
}

// Unchecked reads the head without looking at its signature.
func (s SignedHead) Unchecked() (h Head, _ error) {
	if s == (SignedHead{}) {
		return h, nil
	}
	if json.Unmarshal([]byte(s.Text), &h) != nil || h.Size < 0 || h.Size > maxSize {
		return Head{}, errors.New("the log's head cannot be read")
	}
	return h, nil
}

// Extends returns an error unless growth proves that h has all the leaves of earlier, unchanged and in their places.
func (h Head) Extends(earlier Head, growth Path) error {
	if h.Size < earlier.Size || h.Size > maxSize {
		return fmt.Errorf("the log had %d leaves, and now has %d", earlier.Size, h.Size)
	}
	if earlier.Size == 0 {
		return nil
	}
	hashes, err := growth.hashes()
	if err != nil || tlog.CheckTree(hashes, h.Size, h.Root, earlier.Size, earlier.Root) != nil {
		return fmt.Errorf("the log's first %d leaves are not those that were signed before", earlier.Size)
	}
	return nil
}

// Includes reports whether leaf is in the tree, at the place that it claims.
func (h Head) Includes(leaf ProvenLeaf) bool {
	hashes, err := leaf.Path.hashes()
	return err == nil && tlog.CheckRecord(hashes, h.Size, h.Root, leaf.Index, tlog.RecordHash([]byte(leaf.Text))) == nil
}

// A Path is the hashes of an inclusion or consistency proof, in base64.
type Path []string

// PathOf encodes a proof.
func PathOf(hashes []tlog.Hash) Path {
	path := make(Path, len(hashes))
	for i, hash := range hashes {
		path[i] = hash.String()
	}
	return path
}

func (p Path) hashes() (hashes []tlog.Hash, err error) {
	hashes = make([]tlog.Hash, len(p))
	for i, encoded := range p {
		if hashes[i], err = tlog.ParseHash(encoded); err != nil {
			return nil, err
		}
	}
	return hashes, nil
}

// An Extension asks the signer for a new head.
type Extension struct {
	Size int64     `json:"size"`
	Root tlog.Hash `json:"root"`
	// Growth proves that the tree extends the signer's last head.
	Growth Path `json:"growth"`
}

// The signer's routes for the log.
const (
	// LastHeadRoute returns the last head that the signer signed.
	LastHeadRoute custody.Route[custody.None, SignedHead] = "/v1/log/head"
	// SignHeadRoute signs a head if it extends the last one.
	SignHeadRoute custody.Route[Extension, SignedHead] = "/v1/log/sign"
)

// Forked is the signer's reason for refusing a head that does not extend its last one.
const Forked custody.Code = "forked"
