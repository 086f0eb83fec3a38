-- +goose Up

-- One row, whose revision changes with anything that the list of products is made from. A replica that has made the
-- list at this revision need not make it again.
CREATE TABLE product_list (
    only_row   boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    revision   uuid NOT NULL DEFAULT gen_random_uuid(),
    -- Spares a transaction that changes many rows from revising once for each.
    revised_by text NOT NULL DEFAULT ''
);
INSERT INTO product_list DEFAULT VALUES;

-- +goose StatementBegin
CREATE FUNCTION revise_product_list() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    -- The time tells this transaction from one with its number in a database that was dumped and restored.
    this_transaction text := pg_current_xact_id()::text || ' ' || now()::text;
BEGIN
    UPDATE product_list SET revision = gen_random_uuid(), revised_by = this_transaction WHERE revised_by <> this_transaction;
    RETURN NULL;
END
$$;
-- +goose StatementEnd

-- The triggers wait for the commit, so the row's lock is the last that a transaction takes, and is held only briefly.
CREATE CONSTRAINT TRIGGER revise_product_list AFTER INSERT OR DELETE ON skills
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION revise_product_list();
CREATE CONSTRAINT TRIGGER revise_product_list_on_change AFTER UPDATE ON skills INITIALLY DEFERRED FOR EACH ROW
    WHEN ((OLD.for_sale, OLD.product, OLD.version, OLD.site, OLD.origin, OLD.listed_at)
        IS DISTINCT FROM (NEW.for_sale, NEW.product, NEW.version, NEW.site, NEW.origin, NEW.listed_at))
    EXECUTE FUNCTION revise_product_list();
CREATE CONSTRAINT TRIGGER revise_product_list AFTER INSERT OR DELETE OR UPDATE ON filings
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION revise_product_list();
CREATE CONSTRAINT TRIGGER revise_product_list AFTER INSERT OR DELETE OR UPDATE OF vouched ON grounds
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION revise_product_list();
CREATE CONSTRAINT TRIGGER revise_product_list AFTER INSERT OR DELETE ON installation_checks
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION revise_product_list();
CREATE CONSTRAINT TRIGGER revise_product_list_on_change AFTER UPDATE ON installation_checks INITIALLY DEFERRED FOR EACH ROW
    WHEN (OLD.passed <> NEW.passed) EXECUTE FUNCTION revise_product_list();
CREATE CONSTRAINT TRIGGER revise_product_list AFTER INSERT OR DELETE ON site_claims
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION revise_product_list();
CREATE CONSTRAINT TRIGGER revise_product_list_on_change AFTER UPDATE ON site_claims INITIALLY DEFERRED FOR EACH ROW
    WHEN ((OLD.state, OLD.delisted) IS DISTINCT FROM (NEW.state, NEW.delisted)) EXECUTE FUNCTION revise_product_list();
