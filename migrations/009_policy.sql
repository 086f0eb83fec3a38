-- +goose Up

-- The highest version is in force.
CREATE TABLE policies (
    version    integer PRIMARY KEY CHECK (version > 0),
    body       jsonb NOT NULL,
    changes    jsonb NOT NULL,
    actor      text NOT NULL,
    reason     text NOT NULL,
    created_at timestamptz NOT NULL
);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON policies
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- What gave skills.price. Only the holder of the skill's row writes here.
CREATE TABLE prices (
    skill     text PRIMARY KEY REFERENCES skills,
    terms     jsonb NOT NULL,
    policy    integer NOT NULL,
    -- The number of its latest row in price_changes.
    changes   integer NOT NULL,
    priced_at timestamptz NOT NULL,
    -- When time alone next moves a term; null for never.
    due_at    timestamptz
);
CREATE INDEX ON prices (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX ON prices (policy);

CREATE TABLE price_changes (
    skill     text NOT NULL REFERENCES skills,
    number    integer NOT NULL,
    terms     jsonb NOT NULL,
    policy    integer NOT NULL,
    priced_at timestamptz NOT NULL,
    PRIMARY KEY (skill, number)
);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON price_changes
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- A row for each sale or refund that its skill's price does not count yet.
-- It has no key, so that two sales never wait for each other or for the skill.
CREATE TABLE unpriced_sales (skill text NOT NULL);
CREATE INDEX ON unpriced_sales (skill);

-- +goose StatementBegin
CREATE FUNCTION note_unpriced_sale() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO unpriced_sales VALUES (NEW.skill);
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER sold AFTER INSERT ON sales FOR EACH ROW EXECUTE FUNCTION note_unpriced_sale();
CREATE TRIGGER refunded AFTER UPDATE OF repaid ON sales FOR EACH ROW WHEN (NEW.repaid) EXECUTE FUNCTION note_unpriced_sale();
