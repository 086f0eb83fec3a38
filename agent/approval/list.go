package approval

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/skill/effects"
)

const (
	maxListBytes = 1 << 20
	// lookFor bounds the reading of what a list would replace, which keeps to the site's pace while the person waits.
	lookFor = 15 * time.Second
)

// A List is calls that are approved together.
type List struct {
	Calls []Listed
	// Failed counts the batch's calls that have not succeeded, and MoreMayFollow says that it may ask again.
	Failed        int
	MoreMayFollow bool
}

// A Listed call is one of a List. If it does not write, it is a bought read's first use of the login.
type Listed struct {
	Entry  library.Entry
	Inputs map[string]string
	Writes bool
}

// Digest stands for exactly these calls, in this order, by these versions of their skills.
func (l List) Digest() string {
	hash := sha256.New()
	for _, call := range l.Calls {
		_ = json.NewEncoder(hash).Encode([]any{call.Entry.Digest(), call.Writes, call.Inputs}) // Texts always encode.
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// ParkList stores, under a new id, a question that shows every call of a list.
func (st *Store) ParkList(ctx context.Context, id string, list List) (Approval, error) {
	var q question
	var sites, skills []string
	writes := 0
	for _, call := range list.Calls {
		sites, skills = append(sites, call.Entry.Where()), append(skills, call.Entry.Skill.ID)
		if call.Writes {
			writes++
		}
	}
	p := Approval{ID: id, List: list.Digest(), Site: distinct(sites), Skill: distinct(skills)}
	if writes > 0 {
		q.line("Let an agent make the %s below on %s, once each?", counted(writes, "change"), p.Site)
	} else {
		q.line("Let an agent read from %s as you?", p.Site)
	}
	if list.Failed > 0 {
		q.line("Before this, %s of the same batch did not succeed.", counted(list.Failed, "call"))
	}
	if list.MoreMayFollow {
		q.line("Later steps may change more. You will be asked about those once they are known.")
	}
	if err := st.writeCalls(ctx, &q, list.Calls); err != nil {
		return Approval{}, err
	}
	q.line("That is the whole list: %s.", counted(len(list.Calls), "call"))
	p.Question, p.ExpiresAt = q.String(), st.home.Now().Add(approvalWait)
	return p, st.add(p)
}

func (st *Store) writeCalls(ctx context.Context, q *question, calls []Listed) error {
	looking, cancel := context.WithTimeout(ctx, lookFor)
	defer cancel()
	firstWith, look := map[string]int{}, true
	for i, call := range calls {
		s := call.Entry.Skill
		isFirst := i == 0 || call.Entry.Digest() != calls[i-1].Entry.Digest()
		if isFirst {
			q.line("")
			q.line("Site: %s", call.Entry.Where())
			q.skill(call.Entry, st.runner.Username(call.Entry))
			if verdict := effects.Of(s); verdict.Effect == effects.Unproven {
				q.line("Its requests are not shown to only read: %s.", strings.Join(verdict.Evidence, "; "))
			}
		}
		looks := look && call.Writes && st.runner.Looks(call.Entry)
		if looks && st.runner.AwaitTurn(looking, call.Entry) != nil {
			look, looks = false, false
			q.line("From here on, what the site has now was not read.")
		}
		preview, err := st.runner.Preview(ctx, call.Entry, call.Inputs, looks)
		if err != nil {
			return err
		}
		fmt.Fprintf(q, "%d. ", i+1)
		if q.call(call.Entry, call.Inputs, preview); isFirst {
			q.loginUse(call.Entry, preview)
		}
		same := List{Calls: calls[i : i+1]}.Digest()
		if first, repeated := firstWith[same]; repeated {
			q.line("  This is the same as number %d, and would be sent again.", first)
		} else {
			firstWith[same] = i + 1
		}
		if preview.TurnedAway {
			// Trying a wrong password for each call could lock the account.
			look = false
			q.line("From here on, what the site has now was not read.")
		}
		if q.Len() > maxListBytes {
			return fmt.Errorf("%w: the list is over %d MiB, too long for a person to approve", home.ErrInvalid, maxListBytes>>20)
		}
	}
	return ctx.Err()
}

func distinct(names []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// UseList uses up a list's yes. Its batch then keeps which of the calls have been made.
func (st *Store) UseList(id string) error {
	_, err := st.remove(id, true)
	return err
}
