package searchbench

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/loadtest/internal/stock"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/marketplace/server"
	"github.com/wayfare-market/wayfare/skill"
)

const funds = 1000 * usdc.Dollar

// A world is a market whose search is served twice, with the gate and without.
type world struct {
	stock.Shop
	prepaid, unpaid searcher
}

// A searcher is one way to search: through the gate, or without it.
type searcher struct {
	client   *http.Client
	url, key string
}

func (w *world) start(ctx context.Context) error {
	if err := w.Start(ctx, policy.Default()); err != nil {
		return err
	}
	open := httptest.NewServer(server.UnpaidSearch(w.Market.Search))
	w.Defer(open.Close)
	customer, err := w.Customer(ctx, funds)
	if err != nil {
		return err
	}
	key, err := customer.CreateKey(ctx, api.KeyRequest{Name: "loadtest", PerCallCap: usdc.Dollar, DailyCap: funds})
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: callers}}
	w.prepaid, w.unpaid = searcher{client, w.URL, key.Secret}, searcher{client, open.URL, ""}
	return err
}

// load adds skills. Building the HNSW index afterwards is several times as quick as growing it.
func (w *world) load(ctx context.Context, model *copier, skills []*skill.Skill) error {
	if err := w.Market.Search.EmbedMissing(ctx); err != nil {
		return err
	}
	var name, definition string
	if err := w.DB.QueryRow(ctx, `SELECT indexname, indexdef FROM pg_indexes
		WHERE indexdef LIKE '%USING hnsw%'`).Scan(&name, &definition); err != nil {
		return fmt.Errorf("find the HNSW index: %w", err)
	}
	if _, err := w.DB.Exec(ctx, `DROP INDEX `+name); err != nil {
		return err
	}
	if err := w.Load(ctx, model, skills); err != nil {
		return err
	}
	// PostgreSQL's parallel workers would need more shared memory than a container has.
	if _, err := w.DB.Exec(ctx, `SET LOCAL maintenance_work_mem = '512MB'; SET LOCAL max_parallel_maintenance_workers = 0;`+definition); err != nil {
		return err
	}
	_, err := w.DB.Exec(ctx, `CHECKPOINT`)
	return err
}

// search fails unless the model was used and something was found.
func (d searcher) search(ctx context.Context, asked api.SearchRequest) error {
	body, err := json.Marshal(asked)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, d.url+"/v1/search", bytes.NewReader(body))
	if err != nil {
		return err
	}
	if d.key != "" {
		request.Header.Set("Authorization", "Bearer "+d.key)
	}
	response, err := d.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK || bytes.Contains(body, []byte(`"lexical":true`)) ||
		asked.Writes == nil && asked.Site == "" && !bytes.Contains(body, []byte(`"score"`)) {
		return fmt.Errorf("the search for %q answered %s: %.300s", asked.Query, response.Status, body)
	}
	return nil
}
