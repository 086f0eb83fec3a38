package grounds

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/sites"
	"github.com/wayfare-market/wayfare/verify/ground"
	"github.com/wayfare-market/wayfare/x402/chain"
)

const (
	// A password is hidden wherever a response holds it, so it must be too long to be there by chance or by a guess.
	minPasswordBytes = 12
	maxTextBytes     = 200
	maxOtherFields   = 20
	maxPerWallet     = 100
)

// Offer makes an origin that wallet has proven a ground, or replaces the logins of one. It signs in with both first.
func (s *Service) Offer(ctx context.Context, wallet chain.Address, offer api.GroundOffer) (api.Ground, error) {
	if len(s.Keys) == 0 {
		return api.Ground{}, fault.Conflict.Errorf("this market takes no proving grounds: its operator has set no key for their logins")
	}
	origin, err := sites.ParseOrigin(offer.Origin)
	if err == nil {
		err = checkOffer(offer)
	}
	if err != nil {
		return api.Ground{}, err
	}
	// Nothing is sent to an origin before its owner is known to be the one who asks.
	if err := sites.AsOwner(ctx, s.DB, wallet, origin, func(pgx.Tx, string) error { return nil }); err != nil {
		return api.Ground{}, err
	}
	known, err := s.list(ctx, wallet.String(), origin)
	if err != nil {
		return api.Ground{}, err
	}
	if len(known.Grounds) > 0 && known.Grounds[0].SignIn.Kind != ground.None && reflect.ValueOf(offer.SignIn).IsZero() {
		offer.SignIn = known.Grounds[0].SignIn
	}
	g := &ground.Ground{Origin: origin}
	for i, login := range offer.Logins {
		g.Logins[i] = ground.Login(login)
	}
	if err := s.Prober.Visit(ctx, func(ctx context.Context, transport http.RoundTripper) error {
		return try(ctx, transport, g, offer.SignIn)
	}); err != nil {
		return api.Ground{}, fault.Invalid.Errorf("%s", g.Hide(err.Error()))
	}
	if err := sites.AsOwner(ctx, s.DB, wallet, origin, func(tx pgx.Tx, site string) error {
		return s.save(ctx, tx, g, offer.SignIn, site, wallet)
	}); err != nil {
		return api.Ground{}, fmt.Errorf("save the ground %s: %w", origin, err)
	}
	saved, err := s.list(ctx, wallet.String(), origin)
	if err != nil || len(saved.Grounds) == 0 {
		return api.Ground{}, errors.Join(err, notFound(origin))
	}
	return saved.Grounds[0], nil
}

// checkOffer never quotes a value.
func checkOffer(offer api.GroundOffer) error {
	in := offer.SignIn
	if in.Kind == ground.None {
		if len(offer.Logins) > 0 || !reflect.DeepEqual(in, api.GroundSignIn{Kind: ground.None}) {
			return fault.Invalid.Errorf("a ground of the kind none takes no logins and no sign-in")
		}
		return nil
	}
	if len(offer.Logins) != 2 || !arePair(offer.Logins[0].Username, offer.Logins[1].Username) {
		return fault.Invalid.Errorf("give the logins of two different accounts, or two without a username if the sign-in " +
			"takes a password alone; a product with no accounts is offered with the kind none")
	}
	texts := []string{in.Kind, in.Path, in.UsernameField, in.PasswordField, in.SessionField}
	for name, value := range in.OtherFields {
		texts = append(texts, name, value)
	}
	for _, login := range offer.Logins {
		shown := strings.Join(texts, " ") + " " + offer.Logins[0].Username + " " + offer.Logins[1].Username
		if len(login.Password) < minPasswordBytes || strings.Contains(shown, login.Password) {
			return fault.Invalid.Errorf("each login needs a password of at least %d bytes that stands nowhere else", minPasswordBytes)
		}
	}
	for _, login := range offer.Logins {
		texts = append(texts, login.Username, login.Password)
	}
	for _, text := range texts {
		if len(text) > maxTextBytes || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
			return fault.Invalid.Errorf("each value of an offer is one line of at most %d bytes", maxTextBytes)
		}
	}
	if len(in.OtherFields) > maxOtherFields {
		return fault.Invalid.Errorf("a sign-in has at most %d other fields", maxOtherFields)
	}
	return nil
}

// arePair reports whether two usernames are of different accounts, or are both left out.
func arePair(a, b string) bool {
	return a+b == "" || a != "" && b != "" && !strings.EqualFold(a, b)
}

// try finds the ground's door, and sees that it takes both logins and refuses a made-up one. Without that last step the
// market could not tell when it has been locked out.
func try(ctx context.Context, transport http.RoundTripper, g *ground.Ground, said api.GroundSignIn) (err error) {
	if said.Kind == ground.None {
		g.Door.Kind = ground.None
		return nil
	}
	g.Door, err = ground.FindDoor(ctx, transport, g.Origin, ground.Door{
		Kind: said.Kind, Path: said.Path, UsernameField: said.UsernameField, PasswordField: said.PasswordField, Others: said.OtherFields,
		PasswordOnly: g.Logins[0].Username == "", SessionField: said.SessionField,
	})
	if err != nil {
		return fmt.Errorf("%w; say where the ground takes a login", err)
	}
	madeUp := ground.Login{Password: rand.Text()}
	if !g.Door.PasswordOnly {
		madeUp.Username = "wayfare" + strings.ToLower(rand.Text()[:10])
	}
	err = g.SignIn(ctx, transport, madeUp)
	if err == nil {
		return errors.New("the ground answers a made-up login as it would a good one, so the market could not tell when its own fail")
	}
	if !errors.Is(err, ground.ErrRefused) {
		return err
	}
	for i, login := range g.Logins {
		if err := g.SignIn(ctx, transport, login); err != nil {
			return fmt.Errorf("login %d: %w", i+1, err)
		}
	}
	return nil
}

func (s *Service) save(
	ctx context.Context, tx pgx.Tx, g *ground.Ground, said api.GroundSignIn, site string, wallet chain.Address,
) error {
	var others int
	if err := tx.QueryRow(ctx, `SELECT count(*) FROM grounds WHERE wallet = $1 AND origin <> $2`,
		wallet.String(), g.Origin).Scan(&others); err != nil {
		return err
	}
	if others >= maxPerWallet {
		return fault.Conflict.Errorf("a wallet may offer %d grounds", maxPerWallet)
	}
	// The rest of a page's door is read anew with each offer, since the form may have changed.
	said.Kind, said.Path = g.Door.Kind, g.Door.Path
	// A vouch, and what a pass has shown, hold only for the accounts that a ground had: none, one or two.
	const sameAccounts = `(grounds.door->>'kind' = '` + ground.None + `', grounds.door->'password_only')
		IS NOT DISTINCT FROM (excluded.door->>'kind' = '` + ground.None + `', excluded.door->'password_only')`
	_, err := tx.Exec(ctx, `
		INSERT INTO grounds (origin, site, wallet, sign_in, door, logins, offered_at) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (origin) DO UPDATE SET (sign_in, door, logins, locked_out_at, locked_out_after) = ($4, $5, $6, NULL, ''),
			vouched = grounds.vouched AND `+sameAccounts+`,
			offered_at = CASE WHEN `+sameAccounts+` THEN grounds.offered_at ELSE $7 END`,
		g.Origin, site, wallet.String(), said, g.Door, s.Keys.seal(g), s.Now())
	return err
}

// Offered lists a wallet's grounds.
func (s *Service) Offered(ctx context.Context, wallet chain.Address) (api.Grounds, error) {
	return s.list(ctx, wallet.String(), "")
}

// Withdraw ends one of a wallet's grounds, with its logins and any vouch. It returns those that are left.
func (s *Service) Withdraw(ctx context.Context, wallet chain.Address, address string) (api.Grounds, error) {
	origin, err := sites.ParseOrigin(address)
	if err != nil {
		return api.Grounds{}, err
	}
	tag, err := s.DB.Exec(ctx, `DELETE FROM grounds WHERE origin = $1 AND wallet = $2`, origin, wallet.String())
	if err != nil {
		return api.Grounds{}, fmt.Errorf("withdraw the ground %s: %w", origin, err)
	}
	if tag.RowsAffected() == 0 {
		return api.Grounds{}, fault.NotFound.Errorf("this wallet does not offer %s as a proving ground", origin)
	}
	return s.Offered(ctx, wallet)
}
