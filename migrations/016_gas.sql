-- +goose Up

-- What a network's own coin is worth. The newest row of a network is its price.
CREATE TABLE gas_prices (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    network      text NOT NULL,
    -- Micro-USDC for one whole coin.
    coin_price   bigint NOT NULL CHECK (coin_price >= 0),
    -- In the network's own unit: on Solana, micro-lamports for each compute unit.
    priority_fee bigint NOT NULL CHECK (priority_fee >= 0),
    set_at       timestamptz NOT NULL,
    -- A pinned price never goes stale. Only a test network has one.
    source       text NOT NULL CHECK (source IN ('operator', 'feed', 'pinned'))
);
CREATE INDEX ON gas_prices (network, id);

-- The part of amount that pays for the network's fee. The rest is the price of the request.
ALTER TABLE payments ADD COLUMN charge bigint NOT NULL DEFAULT 0 CHECK (charge >= 0 AND charge < amount);
-- These two find the payments that may cost a fee and bring nothing, and a payer's record.
CREATE INDEX ON payments (claimed_at) WHERE state = 'claimed' OR failure = 'transaction_failed';
CREATE INDEX ON payments (payer, claimed_at) WHERE charge > 0;

-- The most that the payee agreed to pay in charges, if it named a limit.
ALTER TABLE payouts ADD COLUMN max_charge bigint CHECK (max_charge >= 0);
CREATE INDEX ON payout_batches (signed_at) WHERE state = 'failed';
