-- +goose Up

-- An order that no admin has signed yet is known only here. Any other mirrors the signer's case, and is believed only
-- with the signer's signature in its verdict.
CREATE TABLE orders (
    id         text PRIMARY KEY,
    number     bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    text       text NOT NULL,
    opened_by  text NOT NULL,
    opened_at  timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL,
    state      text NOT NULL DEFAULT 'waiting'
        CHECK (state IN ('waiting', 'approved', 'done', 'failed', 'cancelled', 'expired')),
    approvers  text[] NOT NULL DEFAULT '{}',
    ready_at   timestamptz,
    note       text NOT NULL DEFAULT '',
    verdict    jsonb
);

-- Signatures on their way to the signer, which only workers can reach.
CREATE TABLE order_votes (
    order_id  text NOT NULL REFERENCES orders,
    admin     text NOT NULL,
    choice    text NOT NULL CHECK (choice IN ('approve', 'cancel')),
    signature text NOT NULL,
    PRIMARY KEY (order_id, admin, choice)
);

-- An action commits with its entry in the log, so this lets each order be carried out only once.
CREATE UNIQUE INDEX admin_log_order ON admin_log (actor) WHERE actor ~ '^order [0-9a-f]{40}$';

-- The postings up to this one were made before any needed an order. The view holds a constant, so no write can move it.
-- +goose StatementBegin
DO $$ BEGIN
    EXECUTE format('CREATE VIEW orders_since AS SELECT %s::bigint AS posting', (SELECT coalesce(max(id), 0) FROM ledger_postings));
END $$;
-- +goose StatementEnd
