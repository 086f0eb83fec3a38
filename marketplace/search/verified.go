package search

import (
	"context"
	"slices"
)

// A verifiedSearch is the search repeated among verified skills alone. It holds the part that needs no vector, which
// can run while the query is being embedded.
type verifiedSearch struct {
	begun bool
	// shortlist is as in a query.
	shortlist []string
	matches   []int64
}

func (v verifiedSearch) hasNoSkills() bool { return v.shortlist != nil && len(v.shortlist) == 0 }

// crowded reports whether unverified listings took more than three quarters of the places among the word matches, or
// among the nearest neighbours. Such listings cost nothing to make, so they may have pushed verified skills out. With
// fewer of them, the best verified skills are sure to have a place.
func crowded(places, verified int) bool { return places > spareMatches && verified*4 < places }

// beginIfCrowded begins the second search if the words' matches are crowded.
func (s *Service) beginIfCrowded(ctx context.Context, q query, matches []int64) (verifiedSearch, error) {
	var verified int
	err := s.DB.QueryRow(ctx, `
		SELECT count(*) FROM unnest($1::bigint[]) match
		WHERE (SELECT state FROM skills WHERE id = (SELECT skill FROM search_entries WHERE id = match)) = 'active'`,
		matches).Scan(&verified)
	if err != nil || !crowded(len(matches), verified) {
		return verifiedSearch{}, err
	}
	return s.beginVerified(ctx, q)
}

func (s *Service) beginVerified(ctx context.Context, q query) (v verifiedSearch, err error) {
	v.begun, q.verifiedOnly = true, true
	if v.shortlist, err = s.shortlistFor(ctx, q); err != nil || v.hasNoSkills() {
		return v, err
	}
	q.shortlist = v.shortlist
	_, v.matches, err = s.matchWords(ctx, q)
	return v, err
}

// withVerified adds what the second search finds, if the words or the vectors were crowded.
func (s *Service) withVerified(
	ctx context.Context, q query, found []candidate, v verifiedSearch,
) (_ []candidate, err error) {
	near := slices.DeleteFunc(slices.Clone(found), func(c candidate) bool { return !c.near })
	places := len(near)
	if !v.begun && crowded(places, places-len(slices.DeleteFunc(near, candidate.verified))) {
		v, err = s.beginVerified(ctx, q)
	}
	if err != nil || !v.begun || v.hasNoSkills() {
		return found, err
	}
	q.verifiedOnly, q.shortlist = true, v.shortlist
	verified, err := s.candidates(ctx, q, v.matches)
	for _, c := range verified {
		if !slices.ContainsFunc(found, func(known candidate) bool { return known.skill == c.skill }) {
			found = append(found, c)
		}
	}
	return found, err
}
