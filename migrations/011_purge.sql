-- +goose Up

-- A purged version keeps its row, which credits and sales refer to. Its source
-- becomes a skill that says nothing, so whatever reads a source can still parse it.
ALTER TABLE versions
    ADD COLUMN purged_at     timestamptz,
    -- The hash of its outcome's route, by which a skill that the operator removed stays barred.
    ADD COLUMN outcome_route bytea,
    -- The skill's other versions that held some of its content when it was purged.
    ADD COLUMN held_by       integer[] NOT NULL DEFAULT '{}';
CREATE INDEX ON versions (purged_at) WHERE purged_at IS NOT NULL;

ALTER TABLE submissions
    ADD COLUMN purged boolean NOT NULL DEFAULT false,
    ADD CONSTRAINT purged_stays_purged CHECK (NOT purged OR state <> 'pending');

ALTER TABLE bounties
    -- The requester has fetched the delivered skill, perhaps only to look at its answer.
    ADD COLUMN fetched       boolean NOT NULL DEFAULT false,
    -- The requester has fetched it after payment, or has accepted what it had fetched.
    ADD COLUMN collected     boolean NOT NULL DEFAULT false,
    -- The digest of a delivery that was purged, which its verdicts were signed over.
    ADD COLUMN purged_digest text NOT NULL DEFAULT '';
UPDATE bounties SET fetched = true, collected = true
WHERE id IN (SELECT bounty FROM bounty_events WHERE note = 'The requester accepted the delivery.');

-- A purged line keeps its kind and a hash, so that it cannot earn a second time.
-- +goose StatementBegin
CREATE FUNCTION sealed_line(line text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT split_part(line, ' ', 1) || ' (purged ' || left(encode(sha256(convert_to(line, 'UTF8')), 'hex'), 32) || ')'
$$;
-- +goose StatementEnd

-- These three tables stay append-only, but for the one change that a purge makes to each.
-- +goose StatementBegin
CREATE FUNCTION allow_only_purge() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    allowed boolean;
BEGIN
    CASE TG_TABLE_NAME
    WHEN 'versions' THEN
        allowed := OLD.purged_at IS NULL AND NEW.purged_at IS NOT NULL;
    WHEN 'credits' THEN
        -- A line that is published again is unsealed.
        allowed := NEW.line = sealed_line(OLD.line) OR OLD.line = sealed_line(NEW.line);
    WHEN 'admin_log' THEN
        -- Parts of a reason may give way to a mark, and the rest stays.
        allowed := OLD.reason LIKE replace(regexp_replace(NEW.reason, '([\\%_])', '\\\1', 'g'), '[purged]', '%');
    END CASE;
    -- The trigger's arguments are the columns that may change.
    IF NOT allowed OR to_jsonb(NEW) - TG_ARGV <> to_jsonb(OLD) - TG_ARGV THEN
        RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;
    END IF;
    RETURN NEW;
END $$;
-- +goose StatementEnd

CREATE OR REPLACE TRIGGER append_only BEFORE DELETE OR TRUNCATE ON versions FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER only_purge BEFORE UPDATE ON versions
    FOR EACH ROW EXECUTE FUNCTION allow_only_purge('source', 'probes', 'caveats', 'purged_at', 'outcome_route', 'held_by');
CREATE OR REPLACE TRIGGER append_only BEFORE DELETE OR TRUNCATE ON credits FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER only_purge BEFORE UPDATE ON credits FOR EACH ROW EXECUTE FUNCTION allow_only_purge('line');
CREATE OR REPLACE TRIGGER append_only BEFORE DELETE OR TRUNCATE ON admin_log FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER only_purge BEFORE UPDATE ON admin_log FOR EACH ROW EXECUTE FUNCTION allow_only_purge('reason');
