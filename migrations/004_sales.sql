-- +goose Up

-- A confirmed line, and who added it. With no route, it is for being a skill's first publisher.
CREATE TABLE credits (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    route         bigint REFERENCES routes,
    line          text NOT NULL,
    wallet        text NOT NULL,
    -- It earns for as long as this stands.
    submission    text NOT NULL REFERENCES submissions,
    skill         text NOT NULL,
    version       integer NOT NULL,
    points        integer NOT NULL,
    dissimilarity double precision NOT NULL,
    -- In thousandths of a point.
    delta         bigint NOT NULL CHECK (delta > 0),
    FOREIGN KEY (skill, version) REFERENCES versions
);
CREATE UNIQUE INDEX a_line_earns_once ON credits (route, md5(line));
CREATE UNIQUE INDEX ON credits (skill, wallet) WHERE route IS NULL;
CREATE INDEX ON credits (skill, version);
CREATE INDEX ON credits (wallet);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON credits FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- The credits for lines that a skill's versions have taken up.
CREATE TABLE skill_credits (
    skill  text NOT NULL REFERENCES skills,
    credit bigint NOT NULL REFERENCES credits,
    PRIMARY KEY (skill, credit)
);

-- A wallet buys a skill once. A sale keeps what it was split by, so that no later change rewrites it.
CREATE TABLE sales (
    id         text PRIMARY KEY,
    skill      text NOT NULL REFERENCES skills,
    buyer      text NOT NULL,
    digest     text NOT NULL,
    price      bigint NOT NULL CHECK (price > 0),
    policy     integer NOT NULL,
    rates      jsonb NOT NULL,
    credits    bigint[] NOT NULL,
    -- The versions that shared as repairs.
    repairs    integer[] NOT NULL,
    state      text NOT NULL DEFAULT 'held' CHECK (state IN ('held', 'released', 'refunded')),
    -- The buyer has the price back, and no longer owns the skill. After the hold, the shares stay released.
    repaid     boolean NOT NULL DEFAULT false CHECK (repaid OR state <> 'refunded'),
    sold_at    timestamptz NOT NULL,
    -- A held sale with no time of release is waiting for its refund.
    release_at timestamptz CHECK (release_at IS NOT NULL OR state <> 'released')
);
CREATE UNIQUE INDEX ON sales (skill, buyer) WHERE NOT repaid;
CREATE INDEX ON sales (skill, sold_at);
CREATE INDEX ON sales (buyer, sold_at, id);
CREATE INDEX ON sales (release_at) WHERE state = 'held';

CREATE TABLE sale_shares (
    sale   text NOT NULL REFERENCES sales,
    wallet text NOT NULL,
    role   text NOT NULL CHECK (role IN ('contributor', 'maintainer')),
    -- The wallet's deltas, or its number of repairs, and the sum of everybody's.
    weight bigint NOT NULL,
    out_of bigint NOT NULL,
    amount bigint NOT NULL CHECK (amount > 0),
    PRIMARY KEY (sale, wallet, role)
);
CREATE INDEX ON sale_shares (wallet);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON sale_shares FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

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
