package api

// A SearchRequest says what the caller wants done. It never carries inputs.
type SearchRequest struct {
	Query string `json:"query"`
	// Site, if set, keeps the results to that site.
	Site string `json:"site,omitempty"`
	// Limit is at most 50; the default is 10.
	Limit int `json:"limit,omitempty"`
}

// SearchResults are the skills above the relevance floor, best first.
type SearchResults struct {
	Results []Result `json:"results"`
	// Lexical is set when the embedding model was down, so that only words were matched.
	Lexical bool `json:"lexical,omitempty"`
}

// A Result is one skill that a search found.
type Result struct {
	Listing
	Score Score `json:"score"`
	// Owned is set if the wallet that paid for the search may fetch the skill for nothing.
	Owned bool `json:"owned"`
}

// A Score is a rank and its parts, each from 0 to 1.
type Score struct {
	Total        float64 `json:"total"`
	Similarity   float64 `json:"similarity"`
	Reliability  float64 `json:"reliability"`
	Freshness    float64 `json:"freshness"`
	Verification float64 `json:"verification"`
}
