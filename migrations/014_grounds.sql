-- +goose Up

-- A row exists only while its wallet holds the proven claim that rules its origin.
CREATE TABLE grounds (
    origin           text PRIMARY KEY,
    site             text NOT NULL,
    wallet           text NOT NULL,
    -- Where logins go: as the owner said it, and as the market then found it.
    sign_in          jsonb NOT NULL,
    door             jsonb NOT NULL,
    -- Both logins, sealed under a key that the database never holds.
    logins           bytea NOT NULL,
    -- A pass counts as one on this ground only from then on. New logins do not change it.
    offered_at       timestamptz NOT NULL,
    vouched          boolean NOT NULL DEFAULT false,
    -- Set while a login is refused, with the skill that had just run if the logins worked before it.
    locked_out_at    timestamptz,
    locked_out_after text NOT NULL DEFAULT '',
    -- The writes of one UTC day. Reviews are counted apart, so that publishers cannot use up the checks' share.
    writes_on        date,
    review_writes    integer NOT NULL DEFAULT 0,
    check_writes     integer NOT NULL DEFAULT 0
);
CREATE INDEX ON grounds (wallet);
CREATE INDEX ON grounds (site);

-- However a claim lapses or changes hands, its grounds end in the same transaction, with their logins and vouches.
-- +goose StatementBegin
CREATE FUNCTION end_unclaimed_grounds() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM grounds WHERE site = coalesce(NEW.site, OLD.site) AND NOT EXISTS (
        SELECT FROM ruling_claim(grounds.site, grounds.origin) claim
        WHERE claim.state = 'proven' AND claim.wallet = grounds.wallet);
    RETURN NULL;
END
$$;
-- +goose StatementEnd
CREATE TRIGGER end_unclaimed_grounds AFTER INSERT OR DELETE OR UPDATE OF state, wallet ON site_claims
    FOR EACH ROW EXECUTE FUNCTION end_unclaimed_grounds();
