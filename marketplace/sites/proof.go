package sites

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
)

const (
	proofTimeout      = 10 * time.Second
	maxProofBytes     = 16 << 10
	maxProofRedirects = 3
)

func (s *Service) proofOf(of scope, wallet string) api.Proof {
	proof := api.Proof{Method: "file", Location: of.name + api.ProofPath, Line: api.ProofLine(s.MarketURL, wallet)}
	if of.whole() {
		proof.Method, proof.Location = "dns", of.name
	}
	return proof
}

func proofProblem(code api.ProofLack, format string, args ...any) *api.ProofProblem {
	return &api.ProofProblem{Code: code, Detail: fmt.Sprintf(format, args...)}
}

// findProof returns nil if wallet's proof is published, and otherwise what is wrong.
func (s *Service) findProof(ctx context.Context, of scope, wallet string) *api.ProofProblem {
	ctx, cancel := context.WithTimeout(ctx, proofTimeout)
	defer cancel()
	read, where := s.readFile, of.name+api.ProofPath
	if of.whole() {
		read, where = s.readRecords, "the DNS of "+of.name
	}
	lines, problem := read(ctx, of)
	if problem != nil {
		return problem
	}
	return matchProof(lines, where, strings.TrimRight(s.MarketURL, "/"), wallet)
}

func (s *Service) readRecords(ctx context.Context, of scope) ([]string, *api.ProofProblem) {
	// The trailing dot makes the name absolute, so that the resolver does not try its search domains.
	records, err := s.LookupTXT(ctx, of.name+".")
	failure, isDNSError := errors.AsType[*net.DNSError](err)
	noSuchName := isDNSError && failure.IsNotFound
	if noSuchName || err == nil && len(records) == 0 {
		return nil, proofProblem(api.NoRecord, "%s has no TXT record; a new one can take some time to spread", of.name)
	}
	if err != nil {
		// The error's own text is left out, since it names the market's resolver.
		return nil, proofProblem(api.Unreachable, "the name servers of %s did not answer", of.name)
	}
	return records, nil
}

func (s *Service) readFile(ctx context.Context, of scope) ([]string, *api.ProofProblem) {
	address := of.name + api.ProofPath
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, proofProblem(api.Unreachable, "%s is not an address that can be fetched", address)
	}
	request.Header.Set("User-Agent", replay.DefaultUserAgent)
	client := http.Client{Transport: s.Transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if to, err := originScope(next.URL.String()); err != nil || to != of || len(via) > maxProofRedirects {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	response, err := client.Do(request)
	if errors.Is(err, netguard.ErrPrivateAddress) {
		return nil, proofProblem(api.Unreachable, "%s has a private address, and only public ones are called", of.name)
	}
	if err != nil {
		return nil, proofProblem(api.Unreachable, "%s gave no answer: check its name, port and certificate", address)
	}
	defer func() { _ = response.Body.Close() }()
	switch status := response.StatusCode; {
	case status/100 == 3:
		return nil, proofProblem(api.NoRecord,
			"%s redirects to another origin, or more than %d times; an origin must serve its own proof",
			address, maxProofRedirects)
	case status == http.StatusNotFound || status == http.StatusGone:
		return nil, proofProblem(api.NoRecord, "%s answered %d, so there is no such file", address, status)
	case status/100 != 2:
		return nil, proofProblem(api.Unreachable, "%s answered %d, and must answer 200 to anybody", address, status)
	}
	decoded := transform.NewReader(response.Body, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(decoded, maxProofBytes+1))
	if err != nil {
		return nil, proofProblem(api.Unreachable, "%s broke off its answer", address)
	}
	if len(text) > maxProofBytes {
		return nil, proofProblem(api.WrongForm, "%s is larger than %d bytes, so the site may be answering with one of its pages",
			address, maxProofBytes)
	}
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' }), nil
}

// nearness orders the problems from furthest to nearest to a valid proof. Of several wrong lines, the nearest is the
// one that the owner is told about.
var nearness = []api.ProofLack{api.NoRecord, api.WrongForm, api.OtherMarket, api.OtherWallet}

func matchProof(lines []string, where, market, wallet string) *api.ProofProblem {
	nearest := proofProblem(api.NoRecord, "%s has no line that starts with %s", where, api.ProofWord)
	for _, line := range lines {
		if !strings.Contains(strings.ToLower(line), api.ProofWord) {
			continue
		}
		problem := matchLine(line, where, market, wallet)
		if problem == nil {
			return nil
		}
		if slices.Index(nearness, problem.Code) > slices.Index(nearness, nearest.Code) {
			nearest = problem
		}
	}
	return nearest
}

func matchLine(line, where, market, wallet string) *api.ProofProblem {
	// Some DNS consoles keep the quotes that are typed into them.
	words := strings.Fields(strings.Trim(strings.TrimSpace(line), `"`))
	if !strings.EqualFold(words[0], api.ProofWord) {
		return proofProblem(api.WrongForm, "the line in %s must start with %s and a space", where, api.ProofWord)
	}
	given := map[string]string{}
	for _, word := range words[1:] {
		key, value, _ := strings.Cut(word, "=")
		if key = strings.ToLower(key); given[key] != "" {
			return proofProblem(api.WrongForm, "the line in %s gives %.20q twice; put each proof on a line of its own",
				where, key)
		}
		given[key] = value
	}
	switch {
	case given["market"] == "":
		return proofProblem(api.WrongForm, "the line in %s lacks market=%s", where, market)
	case given["wallet"] == "":
		return proofProblem(api.WrongForm, "the line in %s lacks wallet=%s", where, wallet)
	case !strings.EqualFold(strings.TrimRight(given["market"], "/"), market):
		return proofProblem(api.OtherMarket, "the line in %s names the market %.100q, and this is %s",
			where, given["market"], market)
	case given["wallet"] != wallet && strings.EqualFold(given["wallet"], wallet):
		return proofProblem(api.OtherWallet, "the line in %s has the wallet in another letter case, and it must be exactly %s",
			where, wallet)
	case given["wallet"] != wallet:
		return proofProblem(api.OtherWallet, "the line in %s names the wallet %.60q, and this is %s",
			where, given["wallet"], wallet)
	}
	return nil
}
