-- +goose Up
-- The addresses whose USDC the book counts. The signer's statement says which they are; this says since when.
CREATE TABLE treasury_addresses (
    network   text NOT NULL,
    address   text NOT NULL,
    cold      boolean NOT NULL,
    -- What the address held before this slot is its opening balance.
    from_slot bigint NOT NULL,
    PRIMARY KEY (network, address)
);
INSERT INTO treasury_addresses SELECT network, address, false, opened_slot FROM treasury;

-- Money that went between the hot addresses and the cold ones: a sweep if positive, and a refill if negative.
CREATE TABLE cold_transfers (
    signature text PRIMARY KEY,
    network   text NOT NULL,
    slot      bigint NOT NULL,
    amount    bigint NOT NULL CHECK (amount <> 0)
);
CREATE INDEX ON cold_transfers (slot);

ALTER TABLE stray_transfers
    -- The part of the amount that cold addresses gained or lost.
    ADD COLUMN cold_amount bigint NOT NULL DEFAULT 0,
    ADD COLUMN written_off_because text,
    ADD CHECK (cold_amount BETWEEN least(amount, 0) AND greatest(amount, 0)),
    ADD CHECK (written_off_because IS NULL OR amount < 0 AND resolved);

-- The market's own transactions within the treasury. Each is saved before it is sent.
CREATE TABLE treasury_moves (
    signature         text PRIMARY KEY,
    network           text NOT NULL,
    kind              text NOT NULL CHECK (kind IN ('open', 'sweep', 'key')),
    amount            bigint NOT NULL CHECK ((amount > 0) = (kind <> 'open')),
    transaction       bytea NOT NULL,
    state             text NOT NULL DEFAULT 'sending' CHECK (state IN ('sending', 'landed', 'failed', 'expired')),
    signed_at         timestamptz NOT NULL,
    signed_slot       bigint NOT NULL,
    last_valid_height bigint NOT NULL
);
-- One at a time, so that two never count on the same money.
CREATE UNIQUE INDEX ON treasury_moves (network) WHERE state = 'sending';
CREATE INDEX ON treasury_moves (network, kind, signed_at);

-- What a due payout waited for when it was last tried: money in the hot wallet, or room in the signer's daily limit.
ALTER TABLE payouts ADD COLUMN waits_for text NOT NULL DEFAULT '' CHECK (waits_for IN ('', 'funds', 'limit'));

-- What must be moved to the hot wallet for every waiting payout to go out.
ALTER TABLE treasury ADD COLUMN short_by bigint NOT NULL DEFAULT 0;
