-- Copies one real skill and one real sale of it, over a year. There are ten skills to a site.
-- The signed-in wallet wrote one skill in 25, and bought one in 25 of the others.
-- The triggers are off, since they would refuse a posting of the past.
SET LOCAL session_replication_role = replica;

CREATE TEMP TABLE made AS
SELECT n, 'copy-' || n AS id, 'site-' || n / 10 || '.example' AS site, CASE WHEN n % 25 = 0 THEN ':self' ELSE 'author-' || n / 5 END AS author
FROM generate_series(1, :skills) n;

CREATE TEMP TABLE sold AS
SELECT md5(made.id || '/' || k) AS id, made.id AS skill, author, CASE WHEN k = 1 AND n % 25 = 1 THEN ':self' ELSE 'buyer-' || (n + k * 613) % 5000 END AS buyer,
    now() - (1 - (n * 8 + k) / (:skills * 8.0 + 9)) * interval '365 days' AS at
FROM made, generate_series(1, 8) k;

INSERT INTO sites SELECT DISTINCT site FROM made;

INSERT INTO skills (id, site, publisher, listed_at, version, author, digest, name, description, inputs, caveats, writes, needs_login,
    runnable, completeness, schema_quality, rediscovery, probes, state, failing, measured, reliability, price, verified_at)
SELECT made.id, made.site, made.author, listed_at, 1, made.author, digest, name, description, inputs, caveats, writes, needs_login,
    runnable, completeness, schema_quality, rediscovery, probes, CASE WHEN n % 50 = 7 THEN 'disabled' ELSE state END,
    CASE WHEN n % 50 = 7 THEN 5 ELSE 0 END, measured, reliability, price, verified_at
FROM skills, made WHERE skills.id = ':original';

INSERT INTO submissions
SELECT copied.* FROM submissions, made, jsonb_populate_record(submissions, jsonb_build_object('id', made.id, 'skill', made.id, 'wallet', author, 'site', made.site)) copied
WHERE submissions.skill = ':original' AND submissions.version = 1;

INSERT INTO versions
SELECT copied.* FROM versions, made, jsonb_populate_record(versions, jsonb_build_object('skill', made.id, 'submission', made.id, 'wallet', author)) copied
WHERE versions.skill = ':original' AND versions.number = 1;

WITH added AS (
    INSERT INTO routes (hash, key, facts) SELECT sha256((id || '/' || k)::bytea), id || ' ' || k, '{}' FROM made, generate_series(1, 4) k RETURNING id, key
), linked AS (
    INSERT INTO skill_routes SELECT split_part(key, ' ', 1), id FROM added RETURNING skill, route
), credited AS (
    INSERT INTO credits (route, line, wallet, submission, skill, version, points, dissimilarity, delta)
    SELECT route, 'route', author, skill, skill, 1, 10, 1, 10000 FROM linked JOIN made ON made.id = skill RETURNING skill, id
)
INSERT INTO skill_credits SELECT * FROM credited;

INSERT INTO sales
SELECT copied.* FROM sales, sold, jsonb_populate_record(sales, jsonb_build_object('id', sold.id, 'skill', sold.skill, 'buyer', sold.buyer, 'sold_at', at,
    'release_at', at + interval '7 days', 'state', CASE WHEN at < now() - interval '7 days' THEN 'released' ELSE 'held' END)) copied
WHERE sales.id = ':payment';

INSERT INTO sale_shares SELECT id, author, 'contributor', 1, 1, 700 FROM sold;

INSERT INTO payments
SELECT copied.* FROM payments, sold, jsonb_populate_record(payments, jsonb_build_object('id', sold.id, 'message_hash', sold.id, 'signature', sold.id,
    'payer', buyer, 'claimed_at', at, 'settled_at', at, 'slot', 0)) copied
WHERE payments.id = ':payment';

INSERT INTO ledger_entries
SELECT prefix || id, kind, '', at FROM sold, (VALUES ('payment:', 'payment'), ('purchase:', 'install'), ('release:', 'release')) entry (prefix, kind);

INSERT INTO ledger_postings (entry, from_account, to_account, amount, booked_at)
SELECT prefix || id, source, target, amount, at FROM sold, LATERAL (VALUES
    (1, 'payment:', 'assets:treasury', 'liabilities:escrow:payments:' || buyer, 1000),
    (2, 'purchase:', 'liabilities:escrow:payments:' || buyer, 'liabilities:held:' || author, 700),
    (3, 'purchase:', 'liabilities:escrow:payments:' || buyer, 'revenue:install', 200),
    (4, 'purchase:', 'liabilities:escrow:payments:' || buyer, 'equity:reserve', 100),
    (5, 'release:', 'liabilities:held:' || author, 'liabilities:earnings:' || author, 700)) posting (place, prefix, source, target, amount)
ORDER BY at, place;

INSERT INTO ledger_balances
SELECT 'liabilities:earnings:' || author, 700 * count(*) FROM sold GROUP BY author
UNION ALL SELECT DISTINCT 'liabilities:held:' || author, 0 FROM sold
UNION ALL SELECT DISTINCT 'liabilities:escrow:payments:' || buyer, 0 FROM sold
ON CONFLICT (account) DO UPDATE SET amount = ledger_balances.amount + excluded.amount;
