-- +goose Up

-- What each of the market's transactions took from the fee payer, beside what was charged for it.
-- No row is ever deleted, so a failed payment's cost outlives the payment.
CREATE TABLE network_costs (
    network      text NOT NULL,
    transaction  text NOT NULL,
    -- A payout that opens accounts has a second row, for their rent.
    flow         text NOT NULL,
    -- For a payment, the key of the ledger entry that says what it bought, once there is one.
    entry        text COLLATE "C",
    native_units bigint NOT NULL CHECK (native_units >= 0),
    -- Micro-USDC for one whole coin, as last stated. It is null if no price had been.
    coin_price   bigint CHECK (coin_price >= 0),
    charged      bigint NOT NULL CHECK (charged >= 0),
    spent_at     timestamptz NOT NULL,
    PRIMARY KEY (network, transaction, flow)
);
CREATE INDEX ON network_costs (spent_at);

-- Earlier transactions kept their fees, but not their rent. So the charges for opening accounts are left out too.
INSERT INTO network_costs (network, transaction, flow, entry, native_units, charged, spent_at)
SELECT network, signature, 'undelivered-payment', 'purchase:' || id, fee_lamports, 0, settled_at
FROM payments, treasury WHERE signature IS NOT NULL;

INSERT INTO network_costs (network, transaction, flow, native_units, charged, spent_at)
SELECT network, signature, CASE state WHEN 'paid' THEN 'payout' ELSE 'failed-payout' END, fee_lamports,
    (SELECT coalesce(sum(small_charge), 0) FROM payouts WHERE batch = signature), signed_at
FROM payout_batches, treasury WHERE state IN ('paid', 'failed');
