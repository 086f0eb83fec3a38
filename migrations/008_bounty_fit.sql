-- +goose Up

-- A delivery from before these columns has no fit, and counts as unproven.
ALTER TABLE bounties
    -- The text that the answer to each of examples, and to each of hidden, must hold. Both are empty if the requester stated none.
    ADD COLUMN expected        json NOT NULL DEFAULT '[]',
    ADD COLUMN hidden_expected json NOT NULL DEFAULT '[]',
    ADD COLUMN fit             text NOT NULL DEFAULT '' CHECK (fit IN ('', 'met', 'missed', 'unproven')),
    -- What the delivery answered in the market's check, for those who judge it.
    ADD COLUMN trials          json NOT NULL DEFAULT '[]',
    -- It went to the validators because the requester stayed silent, so no rejection fee is in escrow.
    ADD COLUMN unanswered      boolean NOT NULL DEFAULT false;

-- The validator read the answer, and did not only see that there was one.
ALTER TABLE verdicts ADD COLUMN looked boolean NOT NULL DEFAULT false;
