package verify

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/travel"
	"github.com/wayfare-market/wayfare/verify/ground"
	"github.com/wayfare-market/wayfare/verify/readback"
)

// The codes that only a run on a proving ground gives.
const (
	// CodeNoGround means that the skill signs in or writes, and that no ground can run it.
	CodeNoGround replay.Code = "no_ground"
	// CodeGroundLogins means that the market's own sign-in to the ground failed, which says nothing of the skill.
	CodeGroundLogins replay.Code = "ground_logins"
	// CodeGroundSpent means that the ground has had as many writes as it may get for now.
	CodeGroundSpent replay.Code = "ground_spent"
	// CodeUnsafe means that a request was not sent, since it could give away a login or lock the market out.
	CodeUnsafe replay.Code = "unsafe"
	// CodeReadBack means that the read or the setup which should prove a write did not work.
	CodeReadBack replay.Code = "read_back"
	// CodeNotShown means that the site accepted a write, and a read does not show it.
	CodeNotShown replay.Code = "not_shown"
	// CodeOneAccount means that the skill works for one of the ground's accounts only.
	CodeOneAccount replay.Code = "one_account"
)

// Grounds are the origins where a Prober may sign in and write.
type Grounds interface {
	// Open returns nil if the origin is no ground, or one without logins.
	Open(ctx context.Context, origin string) (*ground.Ground, error)
	// Spend counts writes that are about to be sent, and reports false if the ground may not get that many more.
	Spend(ctx context.Context, origin string, writes int, forReview bool) (bool, error)
	// NoteLogins records whether the logins work. after is the skill that has just run, if they worked before it.
	NoteLogins(ctx context.Context, origin string, work bool, after string) error
	// Skill returns the current version of a listed skill that the market runs, or nil.
	Skill(ctx context.Context, id string) (*skill.Skill, error)
}

// NeedsGround reports whether the market runs s with this probe only on a proving ground.
func NeedsGround(s *skill.Skill, probe map[string]string) bool {
	return s.NeedsLogin() || readback.In(probe)
}

// A stay is a session's time on a ground.
type stay struct {
	*ground.Ground
	// closed is why nothing may be run there. The rest is then unset.
	closed *refusal
	// account is the index of the login that runs use. Each has its own guard, and its own sessions.
	account  int
	guards   [2]*ground.Guard
	sessions [2]keptSessions
	writes   int
	// subject is the first skill that ran, with the key of its probe. The others are its versions, or its helpers.
	subject, subjectKey string
}

// keptSessions spares the ground a sign-in for each read.
type keptSessions map[string][]byte

func (k keptSessions) LoadSession(site, key string) ([]byte, error) { return k[site+" "+key], nil }

func (k keptSessions) SaveSession(site, key string, session []byte) error {
	k[site+" "+key] = session
	return nil
}

var errGroundsUnread = &refusal{Inconclusive, CodeBusy, "the market cannot read its proving grounds just now; try again later"}

func (session *Session) onGround(s *skill.Skill, probe map[string]string) bool {
	return session.prober.Grounds != nil && NeedsGround(s, probe)
}

// enter returns the reason why s may not run on the ground at its origin. A session uses one ground.
func (session *Session) enter(ctx context.Context, s *skill.Skill, probe map[string]string) *refusal {
	if err := ground.CheckSkill(s); err != nil {
		return &refusal{Inconclusive, CodeNoGround, "no proving ground runs the skill: " + err.Error()}
	}
	origin := travel.Home(s).Origin
	if session.stay == nil {
		session.stay = session.prober.beginStay(ctx, origin, s.ID, digest("lockout", runKey(outlines(s, probe))))
	}
	if session.stay.closed == nil && session.stay.Origin != origin {
		return &refusal{Inconclusive, CodeNoGround, "the skill belongs to another origin than this proving ground"}
	}
	return session.stay.closed
}

func (p *Prober) beginStay(ctx context.Context, origin, subject, key string) *stay {
	g, err := p.Grounds.Open(ctx, origin)
	var lockedOut bool
	if err == nil && p.Writes != nil {
		lockedOut, err = p.Writes.Has(ctx, key)
	}
	switch {
	case err != nil:
		return &stay{closed: errGroundsUnread}
	case g == nil:
		return &stay{closed: &refusal{Inconclusive, CodeNoGround,
			"the skill signs in or writes, and its origin is no proving ground with logins"}}
	case lockedOut:
		return &stay{closed: &refusal{Inconclusive, CodeUnsafe,
			"the ground's logins once stopped working after this probe, so it is not sent again"}}
	}
	if refused, _ := p.checkLogins(ctx, g, ""); refused != nil {
		return &stay{closed: refused}
	}
	next := cmp.Or(p.Runner.Transport, http.DefaultTransport)
	return &stay{
		Ground: g, subject: subject, subjectKey: key,
		guards: g.Guards(next), sessions: [2]keptSessions{{}, {}},
	}
}

// visitTime bounds what the market does on a ground by itself, such as trying both logins.
const visitTime = 30 * time.Second

// Visit gives use a transport for the market's own requests to a ground, which keeps to the grounds' pace.
func (p *Prober) Visit(ctx context.Context, use func(context.Context, http.RoundTripper) error) error {
	ctx, cancel := context.WithTimeout(ctx, visitTime)
	defer cancel()
	t := &transport{Prober: p.forGround(), clock: startClock(visitTime, cancel)}
	defer t.clock.stop()
	return use(ctx, t)
}

// forGround leaves robots.txt out, since the owner has asked for these requests.
func (p *Prober) forGround() *Prober {
	return &Prober{Runner: p.Runner, Pacer: p.GroundPacer, Now: p.Now}
}

// checkLogins signs in as both accounts, with no skill. lockedOut is false if the ground merely did not answer.
func (p *Prober) checkLogins(ctx context.Context, g *ground.Ground, after string) (_ *refusal, lockedOut bool) {
	err := p.Visit(ctx, func(ctx context.Context, transport http.RoundTripper) error {
		if err := g.SignIn(ctx, transport, g.Logins[0]); err != nil {
			return err
		}
		return g.SignIn(ctx, transport, g.Logins[1])
	})
	if withheld, ok := errors.AsType[*refusal](err); ok && withheld.status == Inconclusive {
		return withheld, false
	}
	if lockedOut = errors.Is(err, ground.ErrRefused); err != nil && !lockedOut {
		return &refusal{Inconclusive, CodeGroundLogins, "the proving ground does not answer the market's own sign-in"}, false
	}
	if p.Grounds.NoteLogins(ctx, g.Origin, !lockedOut, after) != nil && !lockedOut {
		return errGroundsUnread, false
	}
	if lockedOut {
		return &refusal{Inconclusive, CodeGroundLogins, "the proving ground refuses its logins, until its owner replaces them"}, true
	}
	return nil, false
}

// Leave ends the session's use of a proving ground, if it used one. It reports false if the logins no longer work:
// the session's verdicts then count for nothing, and the one that it returns takes their place.
func (session *Session) Leave(ctx context.Context) (_ Verdict, ok bool) {
	st, p := session.stay, session.prober
	if session.stay = nil; st == nil || st.closed != nil {
		return Verdict{}, true
	}
	// A skill must not escape this by using up the session's time.
	ctx = context.WithoutCancel(ctx)
	refused, lockedOut := p.checkLogins(ctx, st.Ground, st.subject)
	if refused == nil {
		return Verdict{}, true
	}
	v := refused.verdict()
	if lockedOut {
		v.Reason = "the proving ground's logins stopped working while the skill ran"
		// A listed skill has run on its own ground before without harm, so there the owner is the likelier cause.
		if (!session.isCheck || session.isAway) && p.Writes != nil && p.Writes.Add(ctx, st.subjectKey) != nil {
			v.Reason += ", which could not be recorded"
		}
	}
	return v, false
}

// alone runs one gate or check in a session of its own.
func (session *Session) alone(ctx context.Context, judge func() Verdict) Verdict {
	v := judge()
	if instead, ok := session.Leave(ctx); !ok {
		return instead
	}
	return v
}

// runAs sends s as the stay's current account. A write always signs in anew, and its session is not kept: a later read
// must show what the site has stored, and not a message that is waiting in that session.
func (session *Session) runAs(ctx context.Context, s *skill.Skill, inputs map[string]string, writes bool) Verdict {
	st, p := session.stay, session.prober.forGround()
	p.Runner.Transport, p.Runner.Credentials = st.guards[st.account], st.guards[st.account]
	if !writes {
		p.Runner.Sessions = st.sessions[st.account]
	}
	v := p.run(ctx, s, replay.Call{Inputs: inputs, Confirm: writes})
	if writes && v.Code == CodeEmpty {
		v = v.as(Passed, "", "")
	}
	v.Reason = st.Hide(v.Reason)
	return v
}

func (st *stay) newValues() *readback.Values {
	return readback.NewValues(st.Logins[st.account].Username)
}

// readOnGround runs a signed-in read, whose inputs may name the account.
func (session *Session) readOnGround(ctx context.Context, s *skill.Skill, probe map[string]string) Verdict {
	inputs, err := session.stay.newValues().Fill(probe)
	if err != nil {
		return Verdict{Status: Failed, Code: replay.CodeInvalidInput, Reason: err.Error()}
	}
	return session.runAs(ctx, s, inputs, false)
}

// asSecond returns first, the verdict as the first account, if the probe also passes as the second.
func (session *Session) asSecond(ctx context.Context, s *skill.Skill, probe map[string]string, first Verdict) Verdict {
	if first.Status != Passed || !session.onGround(s, probe) {
		return first
	}
	session.stay.account = 1
	defer func() { session.stay.account = 0 }()
	if second := session.Run(ctx, s, probe); second.Status != Passed {
		return first.as(second.Status, second.Code, "it passed as the ground's first account, and not as the second: "+second.Reason)
	}
	return first
}

// gateOnGround is the gate for a skill that signs in or writes.
func (session *Session) gateOnGround(ctx context.Context, s *skill.Skill, probe map[string]string) Verdict {
	if refused := session.enter(ctx, s, probe); refused != nil {
		return refused.verdict()
	}
	if session.stay.HoldsAccount(s) {
		return Verdict{Status: Failed, Code: CodeOneAccount, Reason: "a request holds the name of one of the ground's accounts " +
			"as a constant; take it from the login, or make it an input whose probe is {account}"}
	}
	if !readback.In(probe) {
		return session.asSecond(ctx, s, probe, session.gateRead(ctx, s, probe))
	}
	v := session.Run(ctx, s, probe)
	if v.Status == Passed {
		v.Drift = Drift(s.Outcome, v.Answer)
	}
	return session.asSecond(ctx, s, probe, v)
}

// WritingSteps counts the requests of s that are not shown to read.
func WritingSteps(s *skill.Skill) (count int) {
	for _, verdict := range effects.OfEachStep(s) {
		if verdict.Effect != effects.Reads {
			count++
		}
	}
	return count
}
