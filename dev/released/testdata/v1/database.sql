--
-- PostgreSQL database dump
--

\restrict yJw56fMDAh4IesguTSYOC7S5dyieIANpJuRdhGDNPcg3jBl3QnGFEtHHkugwTZ9

-- Dumped from database version 18.6
-- Dumped by pg_dump version 18.6

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: vector; Type: EXTENSION; Schema: -; Owner: -
--

CREATE EXTENSION IF NOT EXISTS vector WITH SCHEMA public;


--
-- Name: EXTENSION vector; Type: COMMENT; Schema: -; Owner: -
--

COMMENT ON EXTENSION vector IS 'vector data type and ivfflat and hnsw access methods';


--
-- Name: river_job_state; Type: TYPE; Schema: public; Owner: -
--

CREATE TYPE public.river_job_state AS ENUM (
    'available',
    'cancelled',
    'completed',
    'discarded',
    'pending',
    'retryable',
    'running',
    'scheduled'
);


--
-- Name: ledger_move_balances(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.ledger_move_balances() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    culprit text;
    accounts text[] COLLATE "C";
    credited text[] COLLATE "C";
    changes bigint[];
    lows bigint[];
    moved text[] COLLATE "C";
BEGIN
    -- now() is when this transaction began, so an entry of any other has another time.
    SELECT entry INTO culprit FROM added
    WHERE booked_at <> now() OR (SELECT e.booked_at FROM ledger_entries e WHERE e.key = added.entry) IS DISTINCT FROM now();
    IF FOUND THEN
        RAISE EXCEPTION 'a posting must be booked together with its entry, %', culprit;
    END IF;

    SELECT array_agg(account), array_agg(account) FILTER (WHERE low >= 0), array_agg(change), array_agg(low)
    INTO accounts, credited, changes, lows
    FROM (
        SELECT account, sum(amount)::bigint AS change, min(running)::bigint AS low
        FROM (
            SELECT side.account, side.amount, sum(side.amount) OVER (PARTITION BY side.account ORDER BY id) AS running
            FROM added, LATERAL (VALUES (from_account, -amount), (to_account, amount)) side (account, amount)
            WHERE starts_with(side.account, 'liabilities:')
        ) sides
        GROUP BY account ORDER BY account
    ) totals;
    IF credited IS NOT NULL THEN
        INSERT INTO ledger_balances SELECT name, 0 FROM unnest(credited) name
        WHERE (SELECT true FROM ledger_balances WHERE account = name) IS NULL ON CONFLICT DO NOTHING;
    END IF;
    IF accounts IS NOT NULL THEN
        -- width_bucket finds an account's place in the sorted array.
        WITH updated AS (
            UPDATE ledger_balances SET amount = amount + changes[width_bucket(account, accounts)]
            WHERE account = ANY (accounts) AND amount + lows[width_bucket(account, accounts)] >= 0 RETURNING account
        )
        SELECT array_agg(account) INTO moved FROM updated;
        IF cardinality(moved) IS DISTINCT FROM cardinality(accounts) THEN
            SELECT unnest(accounts) EXCEPT SELECT unnest(moved) INTO culprit;
            RAISE EXCEPTION '% would go below zero', culprit USING ERRCODE = 'WF001';
        END IF;
    END IF;
    RETURN NULL;
END $$;


--
-- Name: ledger_refuse_balance(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.ledger_refuse_balance() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION 'a balance changes only by a posting';
END $$;


--
-- Name: note_unpriced_sale(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.note_unpriced_sale() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO unpriced_sales VALUES (NEW.skill);
    RETURN NULL;
END $$;


--
-- Name: refuse_change(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;
END $$;


--
-- Name: river_job_state_in_bitmask(bit, public.river_job_state); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.river_job_state_in_bitmask(bitmask bit, state public.river_job_state) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE state
        WHEN 'available' THEN get_bit(bitmask, 7)
        WHEN 'cancelled' THEN get_bit(bitmask, 6)
        WHEN 'completed' THEN get_bit(bitmask, 5)
        WHEN 'discarded' THEN get_bit(bitmask, 4)
        WHEN 'pending'   THEN get_bit(bitmask, 3)
        WHEN 'retryable' THEN get_bit(bitmask, 2)
        WHEN 'running'   THEN get_bit(bitmask, 1)
        WHEN 'scheduled' THEN get_bit(bitmask, 0)
        ELSE 0
    END = 1;
$$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: site_claims; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.site_claims (
    scope text NOT NULL,
    wallet text NOT NULL,
    site text NOT NULL,
    state text NOT NULL,
    takes_over_at timestamp with time zone,
    fee bigint DEFAULT 0 NOT NULL,
    skill_fees jsonb DEFAULT '{}'::jsonb NOT NULL,
    delisted boolean DEFAULT false NOT NULL,
    problem jsonb,
    found_at timestamp with time zone NOT NULL,
    checked_at timestamp with time zone NOT NULL,
    due_at timestamp with time zone NOT NULL,
    CONSTRAINT site_claims_check CHECK (((state = 'waiting'::text) = (takes_over_at IS NOT NULL))),
    CONSTRAINT site_claims_fee_check CHECK ((fee >= 0)),
    CONSTRAINT site_claims_state_check CHECK ((state = ANY (ARRAY['waiting'::text, 'proven'::text, 'lapsed'::text])))
);


--
-- Name: ruling_claim(text, text); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.ruling_claim(of_site text, of_origin text) RETURNS SETOF public.site_claims
    LANGUAGE sql STABLE
    AS $$
    SELECT * FROM site_claims WHERE scope IN (of_site, of_origin) AND state <> 'waiting'
    ORDER BY state = 'proven' DESC, state = 'lapsed' AND delisted DESC, scope = site DESC LIMIT 1
$$;


--
-- Name: admin_log; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.admin_log (
    id bigint NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    subject text NOT NULL,
    reason text NOT NULL,
    acted_at timestamp with time zone NOT NULL,
    CONSTRAINT admin_log_actor_check CHECK ((actor <> ''::text)),
    CONSTRAINT admin_log_reason_check CHECK ((reason <> ''::text))
);


--
-- Name: admin_log_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.admin_log ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.admin_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: admins; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.admins (
    wallet text NOT NULL,
    granted_at timestamp with time zone NOT NULL
);


--
-- Name: answers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.answers (
    purchase text NOT NULL,
    request_hash bytea,
    status integer NOT NULL,
    header json NOT NULL,
    body bytea NOT NULL,
    stored_at timestamp with time zone NOT NULL
);


--
-- Name: api_keys; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.api_keys (
    id text NOT NULL,
    wallet text NOT NULL,
    name text NOT NULL,
    secret_hash bytea NOT NULL,
    per_call_cap bigint NOT NULL,
    daily_cap bigint NOT NULL,
    spent_on date NOT NULL,
    spent bigint DEFAULT 0 NOT NULL,
    created_at timestamp with time zone NOT NULL,
    revoked_at timestamp with time zone,
    CONSTRAINT api_keys_check CHECK (((spent >= 0) AND (spent <= daily_cap))),
    CONSTRAINT api_keys_daily_cap_check CHECK ((daily_cap > 0)),
    CONSTRAINT api_keys_per_call_cap_check CHECK ((per_call_cap > 0))
);


--
-- Name: bounties; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.bounties (
    id text NOT NULL,
    requester text NOT NULL,
    site text NOT NULL,
    url text NOT NULL,
    intent text NOT NULL,
    examples json NOT NULL,
    hidden json NOT NULL,
    fee bigint NOT NULL,
    rejection_fee bigint NOT NULL,
    posted_at timestamp with time zone NOT NULL,
    state text NOT NULL,
    deadline timestamp with time zone NOT NULL,
    due_at timestamp with time zone,
    lease integer DEFAULT 0 NOT NULL,
    worker text DEFAULT ''::text NOT NULL,
    source bytea,
    route text DEFAULT ''::text NOT NULL,
    example integer DEFAULT 0 NOT NULL,
    delivered_at timestamp with time zone,
    rejected boolean DEFAULT false NOT NULL,
    closed_at timestamp with time zone,
    submission text,
    CONSTRAINT bounties_check CHECK (((due_at IS NOT NULL) OR (state = ANY (ARRAY['referred'::text, 'paid'::text, 'refunded'::text])))),
    CONSTRAINT bounties_check1 CHECK (((closed_at IS NOT NULL) = (state = ANY (ARRAY['paid'::text, 'refunded'::text])))),
    CONSTRAINT bounties_fee_check CHECK ((fee > 0)),
    CONSTRAINT bounties_rejection_fee_check CHECK ((rejection_fee > 0)),
    CONSTRAINT bounties_state_check CHECK ((state = ANY (ARRAY['open'::text, 'leased'::text, 'checking'::text, 'delivered'::text, 'disputed'::text, 'referred'::text, 'paid'::text, 'refunded'::text])))
);


--
-- Name: bounty_events; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.bounty_events (
    id bigint NOT NULL,
    bounty text NOT NULL,
    at timestamp with time zone NOT NULL,
    state text NOT NULL,
    worker text NOT NULL,
    note text NOT NULL
);


--
-- Name: bounty_events_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.bounty_events ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.bounty_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: bounty_leases; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.bounty_leases (
    bounty text NOT NULL,
    number integer NOT NULL,
    worker text NOT NULL,
    started_at timestamp with time zone NOT NULL,
    until timestamp with time zone NOT NULL,
    ended_at timestamp with time zone,
    state text DEFAULT 'held'::text NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    CONSTRAINT bounty_leases_state_check CHECK ((state = ANY (ARRAY['held'::text, 'checking'::text, 'passed'::text, 'failed'::text, 'unchecked'::text, 'released'::text, 'expired'::text])))
);


--
-- Name: checks; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.checks (
    skill text NOT NULL,
    number integer NOT NULL,
    version integer NOT NULL,
    status text NOT NULL,
    code text NOT NULL,
    drifted boolean NOT NULL,
    took_ms double precision NOT NULL,
    checked_at timestamp with time zone NOT NULL,
    CONSTRAINT checks_status_check CHECK ((status = ANY (ARRAY['passed'::text, 'failed'::text, 'inconclusive'::text])))
);


--
-- Name: console_links; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.console_links (
    secret_hash bytea NOT NULL,
    wallet text NOT NULL,
    request text NOT NULL,
    used boolean DEFAULT false NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


--
-- Name: console_sessions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.console_sessions (
    secret_hash bytea NOT NULL,
    wallet text NOT NULL,
    proof bytea NOT NULL,
    ended boolean DEFAULT false NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


--
-- Name: contributors; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.contributors (
    wallet text NOT NULL,
    passes integer DEFAULT 0 NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    drifts integer DEFAULT 0 NOT NULL
);


--
-- Name: credits; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.credits (
    id bigint NOT NULL,
    route bigint,
    line text NOT NULL,
    wallet text NOT NULL,
    submission text NOT NULL,
    skill text NOT NULL,
    version integer NOT NULL,
    points integer NOT NULL,
    dissimilarity double precision NOT NULL,
    delta bigint NOT NULL,
    CONSTRAINT credits_delta_check CHECK ((delta > 0))
);


--
-- Name: credits_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.credits ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.credits_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: feedback; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.feedback (
    wallet text NOT NULL,
    route bigint NOT NULL,
    day date NOT NULL,
    skill text NOT NULL,
    version integer NOT NULL,
    worked boolean NOT NULL,
    given_at timestamp with time zone NOT NULL
);


--
-- Name: former_fees; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.former_fees (
    scope text NOT NULL,
    skill text NOT NULL,
    fee bigint NOT NULL,
    ended_at timestamp with time zone NOT NULL
);


--
-- Name: goose_db_version; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.goose_db_version (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);


--
-- Name: goose_db_version_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.goose_db_version ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.goose_db_version_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: ledger_balances; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ledger_balances (
    account text NOT NULL COLLATE pg_catalog."C",
    amount bigint NOT NULL,
    CONSTRAINT ledger_balances_amount_check CHECK ((amount >= 0))
)
WITH (fillfactor='70');


--
-- Name: ledger_checkpoint; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ledger_checkpoint (
    only_row boolean DEFAULT true NOT NULL,
    through bigint NOT NULL,
    CONSTRAINT ledger_checkpoint_only_row_check CHECK (only_row)
);


--
-- Name: ledger_days; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ledger_days (
    account text NOT NULL COLLATE pg_catalog."C",
    day date NOT NULL,
    closing bigint NOT NULL
);


--
-- Name: ledger_entries; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ledger_entries (
    key text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    input_hash bytea NOT NULL,
    booked_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT ledger_entries_key_check CHECK ((key <> ''::text)),
    CONSTRAINT ledger_entries_kind_check CHECK ((kind <> ''::text))
);


--
-- Name: ledger_flows; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ledger_flows (
    account text NOT NULL COLLATE pg_catalog."C",
    day date NOT NULL,
    kind text NOT NULL,
    debited bigint NOT NULL,
    credited bigint NOT NULL
);


--
-- Name: ledger_postings; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ledger_postings (
    id bigint NOT NULL,
    entry text NOT NULL COLLATE pg_catalog."C",
    from_account text NOT NULL COLLATE pg_catalog."C",
    to_account text NOT NULL COLLATE pg_catalog."C",
    amount bigint NOT NULL,
    booked_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT ledger_postings_amount_check CHECK ((amount > 0)),
    CONSTRAINT ledger_postings_check CHECK ((from_account <> to_account))
);


--
-- Name: ledger_postings_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.ledger_postings ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.ledger_postings_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: ledger_sides; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.ledger_sides AS
 SELECT ledger_postings.id,
    ledger_postings.entry,
    side.account,
    side.credit,
    ((ledger_postings.booked_at AT TIME ZONE 'UTC'::text))::date AS day
   FROM public.ledger_postings,
    LATERAL ( VALUES (ledger_postings.from_account,(- ledger_postings.amount)), (ledger_postings.to_account,ledger_postings.amount)) side(account, credit);


--
-- Name: paces; Type: TABLE; Schema: public; Owner: -
--

CREATE UNLOGGED TABLE public.paces (
    queue text NOT NULL,
    next_at timestamp with time zone NOT NULL
);


--
-- Name: payments; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.payments (
    id text NOT NULL,
    message_hash text NOT NULL,
    payer text NOT NULL,
    source text NOT NULL,
    amount bigint NOT NULL,
    state text DEFAULT 'claimed'::text NOT NULL,
    place smallint NOT NULL,
    claimed_at timestamp with time zone NOT NULL,
    claimed_slot bigint NOT NULL,
    claimed_height bigint NOT NULL,
    failure text DEFAULT ''::text NOT NULL,
    signature text,
    slot bigint,
    fee_lamports bigint DEFAULT 0 NOT NULL,
    settled_at timestamp with time zone,
    delivering_until timestamp with time zone,
    CONSTRAINT payments_amount_check CHECK ((amount > 0)),
    CONSTRAINT payments_check CHECK (((state = ANY (ARRAY['claimed'::text, 'failed'::text])) = (signature IS NULL))),
    CONSTRAINT payments_check1 CHECK ((num_nulls(signature, slot, settled_at) = ANY (ARRAY[0, 3]))),
    CONSTRAINT payments_state_check CHECK ((state = ANY (ARRAY['claimed'::text, 'failed'::text, 'settled'::text, 'delivered'::text, 'credited'::text])))
);


--
-- Name: payout_batches; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.payout_batches (
    signature text NOT NULL,
    transaction bytea NOT NULL,
    state text DEFAULT 'sending'::text NOT NULL,
    amount bigint NOT NULL,
    signed_at timestamp with time zone NOT NULL,
    signed_slot bigint NOT NULL,
    last_valid_height bigint NOT NULL,
    slot bigint,
    fee_lamports bigint DEFAULT 0 NOT NULL,
    CONSTRAINT payout_batches_amount_check CHECK ((amount > 0)),
    CONSTRAINT payout_batches_check CHECK (((state = ANY (ARRAY['paid'::text, 'failed'::text])) = (slot IS NOT NULL))),
    CONSTRAINT payout_batches_state_check CHECK ((state = ANY (ARRAY['sending'::text, 'paid'::text, 'failed'::text, 'expired'::text])))
);


--
-- Name: payouts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.payouts (
    id text NOT NULL,
    wallet text NOT NULL,
    amount bigint NOT NULL,
    small_charge bigint NOT NULL,
    opening_charge bigint DEFAULT 0 NOT NULL,
    postings jsonb NOT NULL,
    state text DEFAULT 'due'::text NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    after_slot bigint NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    batch text,
    created_at timestamp with time zone NOT NULL,
    due_at timestamp with time zone NOT NULL,
    returned_at timestamp with time zone,
    CONSTRAINT payouts_check CHECK (((returned_at IS NOT NULL) = (state = 'returned'::text))),
    CONSTRAINT payouts_check1 CHECK ((amount > (small_charge + opening_charge))),
    CONSTRAINT payouts_check2 CHECK (((state = ANY (ARRAY['sending'::text, 'paid'::text])) = (batch IS NOT NULL))),
    CONSTRAINT payouts_opening_charge_check CHECK ((opening_charge >= 0)),
    CONSTRAINT payouts_small_charge_check CHECK ((small_charge >= 0)),
    CONSTRAINT payouts_state_check CHECK ((state = ANY (ARRAY['due'::text, 'sending'::text, 'paid'::text, 'returned'::text])))
);


--
-- Name: policies; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.policies (
    version integer NOT NULL,
    body jsonb NOT NULL,
    changes jsonb NOT NULL,
    actor text NOT NULL,
    reason text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    CONSTRAINT policies_version_check CHECK ((version > 0))
);


--
-- Name: price_changes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.price_changes (
    skill text NOT NULL,
    number integer NOT NULL,
    terms jsonb NOT NULL,
    policy integer NOT NULL,
    priced_at timestamp with time zone NOT NULL
);


--
-- Name: prices; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.prices (
    skill text NOT NULL,
    terms jsonb NOT NULL,
    policy integer NOT NULL,
    changes integer NOT NULL,
    priced_at timestamp with time zone NOT NULL,
    due_at timestamp with time zone
);


--
-- Name: river_job; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.river_job (
    id bigint NOT NULL,
    state public.river_job_state DEFAULT 'available'::public.river_job_state NOT NULL,
    attempt smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    attempted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finalized_at timestamp with time zone,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    args jsonb NOT NULL,
    attempted_by text[],
    errors jsonb[],
    kind text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    queue text DEFAULT 'default'::text NOT NULL,
    tags character varying(255)[] DEFAULT '{}'::character varying[] NOT NULL,
    unique_key bytea,
    unique_states bit(8),
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
);


--
-- Name: river_job_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: river_job_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.river_job_id_seq OWNED BY public.river_job.id;


--
-- Name: river_leader; Type: TABLE; Schema: public; Owner: -
--

CREATE UNLOGGED TABLE public.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);


--
-- Name: river_migration; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.river_migration (
    line text NOT NULL,
    version bigint CONSTRAINT river_migration_version_not_null1 NOT NULL,
    created_at timestamp with time zone DEFAULT now() CONSTRAINT river_migration_created_at_not_null1 NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);


--
-- Name: river_notification; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);


--
-- Name: river_notification_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: river_notification_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.river_notification_id_seq OWNED BY public.river_notification.id;


--
-- Name: river_queue; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);


--
-- Name: routes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.routes (
    id bigint NOT NULL,
    hash bytea NOT NULL,
    key text NOT NULL,
    facts text[] NOT NULL,
    succeeds bigint[] DEFAULT '{}'::bigint[] NOT NULL
);


--
-- Name: routes_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.routes ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.routes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: sale_shares; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sale_shares (
    sale text NOT NULL,
    wallet text NOT NULL,
    role text NOT NULL,
    weight bigint NOT NULL,
    out_of bigint NOT NULL,
    amount bigint NOT NULL,
    CONSTRAINT sale_shares_amount_check CHECK ((amount > 0)),
    CONSTRAINT sale_shares_role_check CHECK ((role = ANY (ARRAY['contributor'::text, 'maintainer'::text])))
);


--
-- Name: sales; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sales (
    id text NOT NULL,
    skill text NOT NULL,
    buyer text NOT NULL,
    digest text NOT NULL,
    price bigint NOT NULL,
    policy integer NOT NULL,
    rates jsonb NOT NULL,
    credits bigint[] NOT NULL,
    repairs integer[] NOT NULL,
    state text DEFAULT 'held'::text NOT NULL,
    repaid boolean DEFAULT false NOT NULL,
    sold_at timestamp with time zone NOT NULL,
    release_at timestamp with time zone,
    CONSTRAINT sales_check CHECK ((repaid OR (state <> 'refunded'::text))),
    CONSTRAINT sales_check1 CHECK (((release_at IS NOT NULL) OR (state <> 'released'::text))),
    CONSTRAINT sales_price_check CHECK ((price > 0)),
    CONSTRAINT sales_state_check CHECK ((state = ANY (ARRAY['held'::text, 'released'::text, 'refunded'::text])))
);


--
-- Name: search_entries; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.search_entries (
    id bigint NOT NULL,
    skill text NOT NULL,
    terms text[] NOT NULL,
    weights real[] NOT NULL,
    passage text NOT NULL
);


--
-- Name: search_entries_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.search_entries ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.search_entries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: search_misses; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.search_misses (
    day date NOT NULL,
    site text NOT NULL,
    searches bigint NOT NULL
);


--
-- Name: search_models; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.search_models (
    vectors text NOT NULL,
    model text NOT NULL,
    dimensions integer NOT NULL
);


--
-- Name: search_postings; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.search_postings (
    term text NOT NULL COLLATE pg_catalog."C",
    weight real NOT NULL,
    entry bigint NOT NULL
);


--
-- Name: search_terms; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.search_terms (
    term text NOT NULL COLLATE pg_catalog."C",
    entries integer NOT NULL
)
WITH (fillfactor='70');


--
-- Name: search_vectors_8ee03ccafe09cf89; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.search_vectors_8ee03ccafe09cf89 (
    entry bigint NOT NULL,
    embedding public.halfvec(384) NOT NULL
);
ALTER TABLE ONLY public.search_vectors_8ee03ccafe09cf89 ALTER COLUMN embedding SET STORAGE MAIN;


--
-- Name: site_fees; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.site_fees (
    payer text NOT NULL,
    run text NOT NULL,
    purchase text NOT NULL,
    scope text NOT NULL,
    skill text NOT NULL,
    payee text NOT NULL,
    amount bigint NOT NULL,
    paid_at timestamp with time zone NOT NULL,
    CONSTRAINT site_fees_amount_check CHECK ((amount > 0))
);


--
-- Name: sites; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sites (
    site text NOT NULL,
    revision bigint DEFAULT 0 NOT NULL,
    reviewing_until timestamp with time zone
);


--
-- Name: skill_credits; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.skill_credits (
    skill text NOT NULL,
    credit bigint NOT NULL
);


--
-- Name: skill_routes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.skill_routes (
    skill text NOT NULL,
    route bigint NOT NULL
);


--
-- Name: skills; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.skills (
    id text NOT NULL,
    site text NOT NULL,
    origin text DEFAULT ''::text NOT NULL,
    publisher text NOT NULL,
    listed_at timestamp with time zone NOT NULL,
    founded integer DEFAULT 1 NOT NULL,
    version integer NOT NULL,
    author text NOT NULL,
    digest text NOT NULL,
    name text NOT NULL,
    description text NOT NULL,
    inputs json NOT NULL,
    caveats text[] NOT NULL,
    writes boolean NOT NULL,
    needs_login boolean NOT NULL,
    runnable boolean NOT NULL,
    completeness double precision NOT NULL,
    schema_quality double precision NOT NULL,
    rediscovery bigint NOT NULL,
    probes json NOT NULL,
    answer bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    state text NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    moderated boolean DEFAULT false NOT NULL,
    for_sale boolean GENERATED ALWAYS AS ((state = ANY (ARRAY['active'::text, 'unverified'::text, 'deprecated'::text]))) STORED,
    measured double precision NOT NULL,
    reliability double precision NOT NULL,
    passes integer DEFAULT 0 NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    failing integer DEFAULT 0 NOT NULL,
    drift text[] DEFAULT '{}'::text[] NOT NULL,
    p50_ms double precision,
    p95_ms double precision,
    verified_at timestamp with time zone,
    due_at timestamp with time zone,
    price bigint NOT NULL,
    CONSTRAINT skills_completeness_check CHECK (((completeness >= (0)::double precision) AND (completeness <= (1)::double precision))),
    CONSTRAINT skills_measured_check CHECK (((measured >= (0)::double precision) AND (measured <= (1)::double precision))),
    CONSTRAINT skills_price_check CHECK ((price > 0)),
    CONSTRAINT skills_reliability_check CHECK (((reliability >= (0)::double precision) AND (reliability <= (1)::double precision))),
    CONSTRAINT skills_schema_quality_check CHECK (((schema_quality >= (0)::double precision) AND (schema_quality <= (1)::double precision))),
    CONSTRAINT skills_state_check CHECK ((state = ANY (ARRAY['active'::text, 'unverified'::text, 'deprecated'::text, 'disabled'::text, 'taken_down'::text, 'withdrawn'::text])))
);


--
-- Name: stray_transfers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.stray_transfers (
    signature text NOT NULL,
    slot bigint NOT NULL,
    amount bigint NOT NULL,
    found_at timestamp with time zone NOT NULL,
    resolved boolean NOT NULL,
    CONSTRAINT stray_transfers_amount_check CHECK ((amount <> 0))
);


--
-- Name: submissions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.submissions (
    id text NOT NULL,
    wallet text NOT NULL,
    site text NOT NULL,
    target text NOT NULL,
    skill text NOT NULL,
    version integer,
    source bytea NOT NULL,
    probe json NOT NULL,
    error_probes json NOT NULL,
    unverified boolean NOT NULL,
    state text DEFAULT 'pending'::text NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    caveats text[] DEFAULT '{}'::text[] NOT NULL,
    attempts integer DEFAULT 1 NOT NULL,
    submitted_at timestamp with time zone NOT NULL,
    CONSTRAINT submissions_check CHECK (((version IS NULL) OR (state = 'listed'::text))),
    CONSTRAINT submissions_state_check CHECK ((state = ANY (ARRAY['pending'::text, 'listed'::text, 'rejected'::text, 'withdrawn'::text])))
);


--
-- Name: sweep_turns; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sweep_turns (
    site text NOT NULL,
    waiting_since timestamp with time zone NOT NULL,
    leased_until timestamp with time zone
);


--
-- Name: treasury; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.treasury (
    only_row boolean DEFAULT true NOT NULL,
    network text NOT NULL,
    address text NOT NULL,
    fee_payer text NOT NULL,
    probe_secret bytea DEFAULT (uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())) NOT NULL,
    opened_slot bigint NOT NULL,
    reconciled_slot bigint NOT NULL,
    sound_slot bigint NOT NULL,
    frozen_because text DEFAULT ''::text NOT NULL,
    CONSTRAINT treasury_only_row_check CHECK (only_row)
);


--
-- Name: unpriced_sales; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.unpriced_sales (
    skill text NOT NULL
);


--
-- Name: validators; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.validators (
    wallet text NOT NULL,
    stake bigint NOT NULL,
    leaving_at timestamp with time zone,
    CONSTRAINT validators_stake_check CHECK ((stake >= 0))
);


--
-- Name: verdicts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.verdicts (
    bounty text NOT NULL,
    validator text NOT NULL,
    works boolean,
    signature text,
    slashed bigint DEFAULT 0 NOT NULL,
    CONSTRAINT verdicts_check CHECK (((works IS NULL) = (signature IS NULL)))
);


--
-- Name: versions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.versions (
    skill text NOT NULL,
    number integer NOT NULL,
    digest text NOT NULL,
    source bytea NOT NULL,
    submission text NOT NULL,
    wallet text NOT NULL,
    repair boolean NOT NULL,
    probes json NOT NULL,
    caveats text[] NOT NULL,
    runnable boolean NOT NULL,
    created_at timestamp with time zone NOT NULL
);


--
-- Name: river_job id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_job ALTER COLUMN id SET DEFAULT nextval('public.river_job_id_seq'::regclass);


--
-- Name: river_notification id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_notification ALTER COLUMN id SET DEFAULT nextval('public.river_notification_id_seq'::regclass);


--
-- Data for Name: admin_log; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.admin_log (id, actor, action, subject, reason, acted_at) FROM stdin;
1	wayfared	set version 1 of	policy	The market's first policy.	2026-12-30 01:32:28.376586+00
2	operator	grant admin	AqCsFbYzcfiP8xiaPNBsV9Q2Dtt6LtkhsewDBaaLNRgp	A test asks for it.	2026-12-30 01:32:29.359218+00
\.


--
-- Data for Name: admins; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.admins (wallet, granted_at) FROM stdin;
AqCsFbYzcfiP8xiaPNBsV9Q2Dtt6LtkhsewDBaaLNRgp	2026-12-30 01:32:29.359377+00
\.


--
-- Data for Name: answers; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.answers (purchase, request_hash, status, header, body, stored_at) FROM stdin;
fe75fd07c555f811ee585500904948ca	\N	200	{"Content-Type":["application/json"]}	\\x7b22616d6f756e74223a333030303030307d0a	2026-12-30 01:32:28.957169+00
193982b08ac44d5e66d7d16cb9243d6d	\N	200	{"Content-Type":["application/json"]}	\\x7b226964223a223132372d302d302d312d33343537372d38636566633664643139353139636639222c22646967657374223a2265633437366139333438356365616338633162326338383630666462366163616464373031386263326164333431393464336439646162363263656539646131222c2279616d6c223a22666f726d61743a20776179666172652f76315c6e69643a203132372d302d302d312d33343537372d386365666336646431393531396366395c6e6e616d653a2066696e642d73746f636b5c6e6465736372697074696f6e3a2046696e642073746f636b20696e207468652073686f705c6e736974653a203132372e302e302e313a33343537375c6e696e707574733a5c6e20202d206e616d653a20776f72645c6e20202020747970653a20737472696e675c6e2020202072657175697265643a20747275655c6e73746570733a5c6e20202d206d6574686f643a204745545c6e202020206f726967696e3a20687474703a2f2f3132372e302e302e313a33343537375c6e20202020706174683a202f73746f636b5c6e2020202071756572793a5c6e2020202020202d206e616d653a20715c6e202020202020202076616c75653a20247b696e7075742e776f72647d5c6e6f7574636f6d653a5c6e202061733a20646174615c6e202066726f6d3a5c6e20202020696e3a206a736f6e5c6e20202020726f77733a202f2a5c6e20206669656c64733a5c6e202020202d20706174683a202f2a2f6e616d655c6e202020202020747970653a20737472696e675c6e227d0a	2026-12-30 01:32:29.309842+00
cb80d774faacb54b8a5cba66a4c03c3b	\N	200	{"Content-Type":["application/json"]}	\\x7b226964223a226362383064373734666161636235346238613563626136366134633033633362222c2273697465223a223132372e302e302e313a3430343039222c2275726c223a22687474703a2f2f3132372e302e302e313a3430343039222c22696e74656e74223a2246696e642073746f636b20696e20616e6f746865722073686f70222c226578616d706c6573223a5b7b22776f7264223a226c616d70227d2c7b22776f7264223a22726f7065227d2c7b22776f7264223a22616d70227d5d2c22666565223a3130303030302c2272656a656374696f6e5f666565223a31303030302c227374617465223a226f70656e222c22706f737465645f6174223a22323032362d31322d33305430313a33323a32392e3530323738323531345a222c22646561646c696e65223a22323032362d31322d33315430313a33323a32392e3530323738323531345a222c226475655f6174223a22323032362d31322d33315430313a33323a32392e3530323738323531345a222c22736974655f6c6561736564223a66616c73657d0a	2026-12-30 01:32:29.505976+00
d99b84a93028b4889e1dfd62b44092ec	\N	200	{"Content-Type":["application/json"]}	\\x7b22616d6f756e74223a313030303030307d0a	2026-12-30 01:32:29.90438+00
6140aaf4a900721473e23485ecc70fc7	\N	200	{"Content-Type":["application/json"]}	\\x7b22616d6f756e74223a313030303030307d0a	2026-12-30 01:32:30.201768+00
79ccb8ae9a0764ec929eaa592b894974	\N	200	{"Content-Type":["application/json"]}	\\x7b22616d6f756e74223a313030303030307d0a	2026-12-30 01:32:30.510206+00
b1af4ec99dd922690e71cac1ec11cec0	\N	200	{"Content-Type":["application/json"]}	\\x7b22626f756e7479223a226362383064373734666161636235346238613563626136366134633033633362222c2270616964223a31303030307d0a	2026-12-30 01:32:30.690926+00
e9982ec1757c587de88ada349b30ea30	\N	200	{"Content-Type":["application/json"]}	\\x7b226964223a223132372d302d302d312d33343537372d38636566633664643139353139636639222c22646967657374223a2265633437366139333438356365616338633162326338383630666462366163616464373031386263326164333431393464336439646162363263656539646131222c2279616d6c223a22666f726d61743a20776179666172652f76315c6e69643a203132372d302d302d312d33343537372d386365666336646431393531396366395c6e6e616d653a2066696e642d73746f636b5c6e6465736372697074696f6e3a2046696e642073746f636b20696e207468652073686f705c6e736974653a203132372e302e302e313a33343537375c6e696e707574733a5c6e20202d206e616d653a20776f72645c6e20202020747970653a20737472696e675c6e2020202072657175697265643a20747275655c6e73746570733a5c6e20202d206d6574686f643a204745545c6e202020206f726967696e3a20687474703a2f2f3132372e302e302e313a33343537375c6e20202020706174683a202f73746f636b5c6e2020202071756572793a5c6e2020202020202d206e616d653a20715c6e202020202020202076616c75653a20247b696e7075742e776f72647d5c6e6f7574636f6d653a5c6e202061733a20646174615c6e202066726f6d3a5c6e20202020696e3a206a736f6e5c6e20202020726f77733a202f2a5c6e20206669656c64733a5c6e202020202d20706174683a202f2a2f6e616d655c6e202020202020747970653a20737472696e675c6e227d0a	2026-12-30 01:32:30.910321+00
\.


--
-- Data for Name: api_keys; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.api_keys (id, wallet, name, secret_hash, per_call_cap, daily_cap, spent_on, spent, created_at, revoked_at) FROM stdin;
1194e6b9782fede1026864e4eccb7509	AqCsFbYzcfiP8xiaPNBsV9Q2Dtt6LtkhsewDBaaLNRgp	nightly	\\xc458f646967b1409e34d799ad943f8e36c0d806cb12a0ea933f76dd1919d55ad	10000	1000000	2026-12-30	0	2026-12-30 01:32:28.966825+00	\N
\.


--
-- Data for Name: bounties; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.bounties (id, requester, site, url, intent, examples, hidden, fee, rejection_fee, posted_at, state, deadline, due_at, lease, worker, source, route, example, delivered_at, rejected, closed_at, submission) FROM stdin;
cb80d774faacb54b8a5cba66a4c03c3b	DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	127.0.0.1:40409	http://127.0.0.1:40409	Find stock in another shop	[{"word":"lamp"},{"word":"rope"},{"word":"amp"}]	[{"word":"ladder"},{"word":"lad"}]	100000	10000	2026-12-30 01:32:29.502782+00	disputed	2026-12-31 01:32:29.502782+00	2026-12-30 07:32:30.686653+00	1	2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	\\x666f726d61743a20776179666172652f76310a69643a203132372d302d302d312d34303430392d616339633230613763383962633963340a6e616d653a2066696e642d73746f636b0a6465736372697074696f6e3a2046696e642073746f636b20696e20616e6f746865722073686f700a736974653a203132372e302e302e313a34303430390a696e707574733a0a20202d206e616d653a20776f72640a20202020747970653a20737472696e670a2020202072657175697265643a20747275650a73746570733a0a20202d206d6574686f643a204745540a202020206f726967696e3a20687474703a2f2f3132372e302e302e313a34303430390a20202020706174683a202f73746f636b0a2020202071756572793a0a2020202020202d206e616d653a20710a202020202020202076616c75653a20247b696e7075742e776f72647d0a6f7574636f6d653a0a202061733a20646174610a202066726f6d3a0a20202020696e3a206a736f6e0a20202020726f77733a202f2a0a20206669656c64733a0a202020202d20706174683a202f2a2f6e616d650a202020202020747970653a20737472696e670a	GET http://127.0.0.1:40409/stock	0	2026-12-30 01:32:29.548065+00	t	\N	\N
\.


--
-- Data for Name: bounty_events; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.bounty_events (id, bounty, at, state, worker, note) FROM stdin;
1	cb80d774faacb54b8a5cba66a4c03c3b	2026-12-30 01:32:29.502782+00	open		The fee is in escrow.
2	cb80d774faacb54b8a5cba66a4c03c3b	2026-12-30 01:32:29.520676+00	leased	2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	A worker took the lease.
3	cb80d774faacb54b8a5cba66a4c03c3b	2026-12-30 01:32:29.548065+00	checking	2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	The worker delivered a skill.
4	cb80d774faacb54b8a5cba66a4c03c3b	2026-12-30 01:32:29.566705+00	delivered	2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	The delivery passed the publish gate and the hidden inputs.
5	cb80d774faacb54b8a5cba66a4c03c3b	2026-12-30 01:32:30.686653+00	disputed	2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	The requester rejected the delivery, and three validators were drawn.
\.


--
-- Data for Name: bounty_leases; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.bounty_leases (bounty, number, worker, started_at, until, ended_at, state, reason) FROM stdin;
cb80d774faacb54b8a5cba66a4c03c3b	1	2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	2026-12-30 01:32:29.523928+00	2026-12-30 01:42:29.520676+00	2026-12-30 01:32:29.566705+00	passed	
\.


--
-- Data for Name: checks; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.checks (skill, number, version, status, code, drifted, took_ms, checked_at) FROM stdin;
\.


--
-- Data for Name: console_links; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.console_links (secret_hash, wallet, request, used, expires_at) FROM stdin;
\\x245c0b6dbf265fdcca7aec288187eae6465c69a6d7b647af556523950e6a8692	AqCsFbYzcfiP8xiaPNBsV9Q2Dtt6LtkhsewDBaaLNRgp	862fb017e49f650d0a7509dda0c0f843	f	2026-12-30 01:42:28.977354+00
\.


--
-- Data for Name: console_sessions; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.console_sessions (secret_hash, wallet, proof, ended, expires_at) FROM stdin;
\.


--
-- Data for Name: contributors; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.contributors (wallet, passes, failures, drifts) FROM stdin;
2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	0	0	0
\.


--
-- Data for Name: credits; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.credits (id, route, line, wallet, submission, skill, version, points, dissimilarity, delta) FROM stdin;
1	\N	first publisher	2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	991ca04c15af78e2bf3ebac0eff38ef0	127-0-0-1-34577-8cefc6dd19519cf9	1	40	0	40000
2	1	field /*/name string	2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	991ca04c15af78e2bf3ebac0eff38ef0	127-0-0-1-34577-8cefc6dd19519cf9	1	1	1	1250
3	1	parameter query q	2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	991ca04c15af78e2bf3ebac0eff38ef0	127-0-0-1-34577-8cefc6dd19519cf9	1	6	1	7500
4	1	route GET http://127.0.0.1:34577/stock	2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	991ca04c15af78e2bf3ebac0eff38ef0	127-0-0-1-34577-8cefc6dd19519cf9	1	40	1	50000
\.


--
-- Data for Name: feedback; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.feedback (wallet, route, day, skill, version, worked, given_at) FROM stdin;
DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	1	2026-12-30	127-0-0-1-34577-8cefc6dd19519cf9	1	t	2026-12-30 01:32:29.321895+00
\.


--
-- Data for Name: former_fees; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.former_fees (scope, skill, fee, ended_at) FROM stdin;
shop.example		0	2026-12-30 01:32:29.354362+00
\.


--
-- Data for Name: goose_db_version; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.goose_db_version (id, version_id, is_applied, tstamp) FROM stdin;
1	0	t	2026-12-30 01:32:27.745463
2	1	t	2026-12-30 01:32:27.751092
3	2	t	2026-12-30 01:32:27.765698
4	3	t	2026-12-30 01:32:27.796275
5	4	t	2026-12-30 01:32:27.853536
6	5	t	2026-12-30 01:32:27.874318
7	6	t	2026-12-30 01:32:27.884914
8	7	t	2026-12-30 01:32:27.907353
\.


--
-- Data for Name: ledger_balances; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ledger_balances (account, amount) FROM stdin;
liabilities:escrow:payments:AqCsFbYzcfiP8xiaPNBsV9Q2Dtt6LtkhsewDBaaLNRgp	0
liabilities:escrow:payments:FrCFqyzNjkjCaeHSmA49ckwn6ncYR9bQqYw9Lxy8Vjfn	0
liabilities:stakes:FrCFqyzNjkjCaeHSmA49ckwn6ncYR9bQqYw9Lxy8Vjfn	1000000
liabilities:escrow:payments:D545XPuffGp9PmDZzB7jeVQZubviBYATArmjYVrGDPdC	0
liabilities:stakes:D545XPuffGp9PmDZzB7jeVQZubviBYATArmjYVrGDPdC	1000000
liabilities:escrow:payments:25S2Xx7oa28z8EabR1pLX5VLqdsZi2Hz8wJj1RZHAP6C	0
liabilities:stakes:25S2Xx7oa28z8EabR1pLX5VLqdsZi2Hz8wJj1RZHAP6C	1000000
liabilities:escrow:bounties:DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	110000
liabilities:escrow:payments:DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	0
liabilities:suspense	777
liabilities:payouts	0
liabilities:balance:AqCsFbYzcfiP8xiaPNBsV9Q2Dtt6LtkhsewDBaaLNRgp	1993645
liabilities:held:2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	10775
\.


--
-- Data for Name: ledger_checkpoint; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ledger_checkpoint (only_row, through) FROM stdin;
t	19
\.


--
-- Data for Name: ledger_days; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ledger_days (account, day, closing) FROM stdin;
assets:treasury	2026-12-30	-5117100
equity:reserve	2026-12-30	317
liabilities:balance:AqCsFbYzcfiP8xiaPNBsV9Q2Dtt6LtkhsewDBaaLNRgp	2026-12-30	2000000
liabilities:escrow:bounties:DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	2026-12-30	110000
liabilities:escrow:payments:25S2Xx7oa28z8EabR1pLX5VLqdsZi2Hz8wJj1RZHAP6C	2026-12-30	0
liabilities:escrow:payments:AqCsFbYzcfiP8xiaPNBsV9Q2Dtt6LtkhsewDBaaLNRgp	2026-12-30	0
liabilities:escrow:payments:D545XPuffGp9PmDZzB7jeVQZubviBYATArmjYVrGDPdC	2026-12-30	0
liabilities:escrow:payments:DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	2026-12-30	0
liabilities:escrow:payments:FrCFqyzNjkjCaeHSmA49ckwn6ncYR9bQqYw9Lxy8Vjfn	2026-12-30	0
liabilities:held:2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	2026-12-30	5374
liabilities:payouts	2026-12-30	0
liabilities:stakes:25S2Xx7oa28z8EabR1pLX5VLqdsZi2Hz8wJj1RZHAP6C	2026-12-30	1000000
liabilities:stakes:D545XPuffGp9PmDZzB7jeVQZubviBYATArmjYVrGDPdC	2026-12-30	1000000
liabilities:stakes:FrCFqyzNjkjCaeHSmA49ckwn6ncYR9bQqYw9Lxy8Vjfn	2026-12-30	1000000
liabilities:suspense	2026-12-30	777
revenue:install	2026-12-30	632
\.


--
-- Data for Name: ledger_entries; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ledger_entries (key, kind, input_hash, booked_at) FROM stdin;
payment:fe75fd07c555f811ee585500904948ca	payment	\\x2d8b42d8a36b45ad18751b193e38d88cd4fcfa4f6a2151c78b3115b46d7a88e3	2026-12-30 01:32:28.948116+00
purchase:fe75fd07c555f811ee585500904948ca	top-up	\\x0774ba017083020ddfab6e4fb1d3863b123c08168946ea17d2287cbc110d4034	2026-12-30 01:32:28.955163+00
payout:f3e33c1ba87adfa75e6e6bda10e6094e	payout-request	\\xdfe733e4c21a6ea65f3940aeadb5b01013929842da8286cff7127ed0324b7fd5	2026-12-30 01:32:28.988693+00
payment:193982b08ac44d5e66d7d16cb9243d6d	payment	\\x838bf6061ccefa7e38740d40f7f94ff00a869e85094f5c30be61438f03002874	2026-12-30 01:32:29.291326+00
purchase:193982b08ac44d5e66d7d16cb9243d6d	install	\\xab44882512091b2209040dc36e198502f4f915542ed3db553749c6e8333f18a1	2026-12-30 01:32:29.298953+00
payment:cb80d774faacb54b8a5cba66a4c03c3b	payment	\\xfa854c0c716c91a7d11fb3602d8c053c99c41b7b91fccd238960eb002566650c	2026-12-30 01:32:29.495105+00
purchase:cb80d774faacb54b8a5cba66a4c03c3b	bounty	\\x2e33835b7465d2071c7dd48fff64fb5d24008bd2553654415833772231c54fa8	2026-12-30 01:32:29.502962+00
payment:d99b84a93028b4889e1dfd62b44092ec	payment	\\x735435e3a2cd24f34badcac6bf73242b77323c797fcbf3ce31befc11d4938f47	2026-12-30 01:32:29.899339+00
purchase:d99b84a93028b4889e1dfd62b44092ec	stake	\\x55d6ab9fa0711c11fd32bfc9029e8cea6eed9d7c3a3df0a3eb7803a947b63aef	2026-12-30 01:32:29.902051+00
payment:6140aaf4a900721473e23485ecc70fc7	payment	\\x661b046138698b32877ac72b31138180674d39eed6c2a8c6d97b8573fecf8cf1	2026-12-30 01:32:30.198076+00
purchase:6140aaf4a900721473e23485ecc70fc7	stake	\\x3d16454e08b859f1402302d64fd2716ffc623322ce910ab50f1a5d82aebbcdbb	2026-12-30 01:32:30.200481+00
payment:79ccb8ae9a0764ec929eaa592b894974	payment	\\xe62b70d676593cfe55df836815aa83a62d66bf89f7c6fe5a33b6c01e66143bfc	2026-12-30 01:32:30.503046+00
purchase:79ccb8ae9a0764ec929eaa592b894974	stake	\\xf774d990dc70014fc7750cdc2ebbf9f02179b7c850b2c54cf2f3894b281a1168	2026-12-30 01:32:30.507877+00
payment:b1af4ec99dd922690e71cac1ec11cec0	payment	\\x139d2b51c8fe812b9abed2106af4a9c54d7575cb46b8d543a3ba199374d18e4d	2026-12-30 01:32:30.673768+00
purchase:b1af4ec99dd922690e71cac1ec11cec0	rejection	\\xb83a08648ade8a05507ffdbd3b1b553082760cd22de4d74f6a126b8530545ccc	2026-12-30 01:32:30.680374+00
deposit:2uyheGgYh5NM6QTGpvod6WB7N94Upt9okJNHTsnJ1H7zsZSHgxTLYfBHPnWgKyepco6A2uN8YZE2pqHtTXbu7n4V	deposit	\\xbf2e7a71e7800f90cec6591ea774c205d36cf5053931762045b28e403d845516	2026-12-30 01:32:30.83578+00
batch:H8a6WGipPD1BbvEugmsioQqaioEgr7pN6RLbdiR6ULagwDjaBKNzkXXYtM8Pkhjk2buRAnqHN2gWv77XvVHUDLD	payout	\\xdce2c5b18db03f523736f83cd75712654e78ba8dddfec52d8d3f88c2040aca60	2026-12-30 01:32:30.866259+00
purchase:e9982ec1757c587de88ada349b30ea30	install	\\xa55bb5e303f14dd37a2b115c3e01cd6e9efac7233c6d9ad06b42311bf779fc9d	2026-12-30 01:32:30.908471+00
\.


--
-- Data for Name: ledger_flows; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ledger_flows (account, day, kind, debited, credited) FROM stdin;
assets:treasury	2026-12-30	deposit	777	0
assets:treasury	2026-12-30	payment	6116323	0
assets:treasury	2026-12-30	payout	0	1000000
equity:reserve	2026-12-30	install	0	317
liabilities:balance:AqCsFbYzcfiP8xiaPNBsV9Q2Dtt6LtkhsewDBaaLNRgp	2026-12-30	payout-request	1000000	0
liabilities:balance:AqCsFbYzcfiP8xiaPNBsV9Q2Dtt6LtkhsewDBaaLNRgp	2026-12-30	top-up	0	3000000
liabilities:escrow:bounties:DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	2026-12-30	bounty	0	100000
liabilities:escrow:bounties:DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	2026-12-30	rejection	0	10000
liabilities:escrow:payments:25S2Xx7oa28z8EabR1pLX5VLqdsZi2Hz8wJj1RZHAP6C	2026-12-30	payment	0	1000000
liabilities:escrow:payments:25S2Xx7oa28z8EabR1pLX5VLqdsZi2Hz8wJj1RZHAP6C	2026-12-30	stake	1000000	0
liabilities:escrow:payments:AqCsFbYzcfiP8xiaPNBsV9Q2Dtt6LtkhsewDBaaLNRgp	2026-12-30	payment	0	3000000
liabilities:escrow:payments:AqCsFbYzcfiP8xiaPNBsV9Q2Dtt6LtkhsewDBaaLNRgp	2026-12-30	top-up	3000000	0
liabilities:escrow:payments:D545XPuffGp9PmDZzB7jeVQZubviBYATArmjYVrGDPdC	2026-12-30	payment	0	1000000
liabilities:escrow:payments:D545XPuffGp9PmDZzB7jeVQZubviBYATArmjYVrGDPdC	2026-12-30	stake	1000000	0
liabilities:escrow:payments:DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	2026-12-30	bounty	100000	0
liabilities:escrow:payments:DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	2026-12-30	install	6323	0
liabilities:escrow:payments:DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	2026-12-30	payment	0	116323
liabilities:escrow:payments:DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	2026-12-30	rejection	10000	0
liabilities:escrow:payments:FrCFqyzNjkjCaeHSmA49ckwn6ncYR9bQqYw9Lxy8Vjfn	2026-12-30	payment	0	1000000
liabilities:escrow:payments:FrCFqyzNjkjCaeHSmA49ckwn6ncYR9bQqYw9Lxy8Vjfn	2026-12-30	stake	1000000	0
liabilities:held:2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	2026-12-30	install	0	5374
liabilities:payouts	2026-12-30	payout	1000000	0
liabilities:payouts	2026-12-30	payout-request	0	1000000
liabilities:stakes:25S2Xx7oa28z8EabR1pLX5VLqdsZi2Hz8wJj1RZHAP6C	2026-12-30	stake	0	1000000
liabilities:stakes:D545XPuffGp9PmDZzB7jeVQZubviBYATArmjYVrGDPdC	2026-12-30	stake	0	1000000
liabilities:stakes:FrCFqyzNjkjCaeHSmA49ckwn6ncYR9bQqYw9Lxy8Vjfn	2026-12-30	stake	0	1000000
liabilities:suspense	2026-12-30	deposit	0	777
revenue:install	2026-12-30	install	0	632
\.


--
-- Data for Name: ledger_postings; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.ledger_postings (id, entry, from_account, to_account, amount, booked_at) FROM stdin;
1	payment:fe75fd07c555f811ee585500904948ca	assets:treasury	liabilities:escrow:payments:AqCsFbYzcfiP8xiaPNBsV9Q2Dtt6LtkhsewDBaaLNRgp	3000000	2026-12-30 01:32:28.948116+00
2	purchase:fe75fd07c555f811ee585500904948ca	liabilities:escrow:payments:AqCsFbYzcfiP8xiaPNBsV9Q2Dtt6LtkhsewDBaaLNRgp	liabilities:balance:AqCsFbYzcfiP8xiaPNBsV9Q2Dtt6LtkhsewDBaaLNRgp	3000000	2026-12-30 01:32:28.955163+00
3	payout:f3e33c1ba87adfa75e6e6bda10e6094e	liabilities:balance:AqCsFbYzcfiP8xiaPNBsV9Q2Dtt6LtkhsewDBaaLNRgp	liabilities:payouts	1000000	2026-12-30 01:32:28.988693+00
4	payment:193982b08ac44d5e66d7d16cb9243d6d	assets:treasury	liabilities:escrow:payments:DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	6323	2026-12-30 01:32:29.291326+00
5	purchase:193982b08ac44d5e66d7d16cb9243d6d	liabilities:escrow:payments:DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	liabilities:held:2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	5374	2026-12-30 01:32:29.298953+00
6	purchase:193982b08ac44d5e66d7d16cb9243d6d	liabilities:escrow:payments:DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	revenue:install	632	2026-12-30 01:32:29.298953+00
7	purchase:193982b08ac44d5e66d7d16cb9243d6d	liabilities:escrow:payments:DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	equity:reserve	317	2026-12-30 01:32:29.298953+00
8	payment:cb80d774faacb54b8a5cba66a4c03c3b	assets:treasury	liabilities:escrow:payments:DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	100000	2026-12-30 01:32:29.495105+00
9	purchase:cb80d774faacb54b8a5cba66a4c03c3b	liabilities:escrow:payments:DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	liabilities:escrow:bounties:DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	100000	2026-12-30 01:32:29.502962+00
10	payment:d99b84a93028b4889e1dfd62b44092ec	assets:treasury	liabilities:escrow:payments:FrCFqyzNjkjCaeHSmA49ckwn6ncYR9bQqYw9Lxy8Vjfn	1000000	2026-12-30 01:32:29.899339+00
11	purchase:d99b84a93028b4889e1dfd62b44092ec	liabilities:escrow:payments:FrCFqyzNjkjCaeHSmA49ckwn6ncYR9bQqYw9Lxy8Vjfn	liabilities:stakes:FrCFqyzNjkjCaeHSmA49ckwn6ncYR9bQqYw9Lxy8Vjfn	1000000	2026-12-30 01:32:29.902051+00
12	payment:6140aaf4a900721473e23485ecc70fc7	assets:treasury	liabilities:escrow:payments:D545XPuffGp9PmDZzB7jeVQZubviBYATArmjYVrGDPdC	1000000	2026-12-30 01:32:30.198076+00
13	purchase:6140aaf4a900721473e23485ecc70fc7	liabilities:escrow:payments:D545XPuffGp9PmDZzB7jeVQZubviBYATArmjYVrGDPdC	liabilities:stakes:D545XPuffGp9PmDZzB7jeVQZubviBYATArmjYVrGDPdC	1000000	2026-12-30 01:32:30.200481+00
14	payment:79ccb8ae9a0764ec929eaa592b894974	assets:treasury	liabilities:escrow:payments:25S2Xx7oa28z8EabR1pLX5VLqdsZi2Hz8wJj1RZHAP6C	1000000	2026-12-30 01:32:30.503046+00
15	purchase:79ccb8ae9a0764ec929eaa592b894974	liabilities:escrow:payments:25S2Xx7oa28z8EabR1pLX5VLqdsZi2Hz8wJj1RZHAP6C	liabilities:stakes:25S2Xx7oa28z8EabR1pLX5VLqdsZi2Hz8wJj1RZHAP6C	1000000	2026-12-30 01:32:30.507877+00
16	payment:b1af4ec99dd922690e71cac1ec11cec0	assets:treasury	liabilities:escrow:payments:DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	10000	2026-12-30 01:32:30.673768+00
17	purchase:b1af4ec99dd922690e71cac1ec11cec0	liabilities:escrow:payments:DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	liabilities:escrow:bounties:DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	10000	2026-12-30 01:32:30.680374+00
18	deposit:2uyheGgYh5NM6QTGpvod6WB7N94Upt9okJNHTsnJ1H7zsZSHgxTLYfBHPnWgKyepco6A2uN8YZE2pqHtTXbu7n4V	assets:treasury	liabilities:suspense	777	2026-12-30 01:32:30.83578+00
19	batch:H8a6WGipPD1BbvEugmsioQqaioEgr7pN6RLbdiR6ULagwDjaBKNzkXXYtM8Pkhjk2buRAnqHN2gWv77XvVHUDLD	liabilities:payouts	assets:treasury	1000000	2026-12-30 01:32:30.866259+00
20	purchase:e9982ec1757c587de88ada349b30ea30	liabilities:balance:AqCsFbYzcfiP8xiaPNBsV9Q2Dtt6LtkhsewDBaaLNRgp	liabilities:held:2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	5401	2026-12-30 01:32:30.908471+00
21	purchase:e9982ec1757c587de88ada349b30ea30	liabilities:balance:AqCsFbYzcfiP8xiaPNBsV9Q2Dtt6LtkhsewDBaaLNRgp	revenue:install	635	2026-12-30 01:32:30.908471+00
22	purchase:e9982ec1757c587de88ada349b30ea30	liabilities:balance:AqCsFbYzcfiP8xiaPNBsV9Q2Dtt6LtkhsewDBaaLNRgp	equity:reserve	319	2026-12-30 01:32:30.908471+00
\.


--
-- Data for Name: paces; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.paces (queue, next_at) FROM stdin;
127.0.0.1:34577	2026-12-30 01:32:28.777109+00
verify by 2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	2026-12-30 01:32:29.339235+00
127.0.0.1:40409	2026-12-30 01:32:29.566493+00
\.


--
-- Data for Name: payments; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.payments (id, message_hash, payer, source, amount, state, place, claimed_at, claimed_slot, claimed_height, failure, signature, slot, fee_lamports, settled_at, delivering_until) FROM stdin;
fe75fd07c555f811ee585500904948ca	0FvSQaWGynLI9jzMcePDMwx5LVOxCsfVaQbWmrBQk7E=	AqCsFbYzcfiP8xiaPNBsV9Q2Dtt6LtkhsewDBaaLNRgp	41TB9gdxMHo7qEJm3DGzoygFte8o2Kbfm3piwAvM1mEm	3000000	delivered	0	2026-12-30 01:32:28.839038+00	1001115	1014		5hdYv2v8HhQzKkFpMwVpbpgjPTjbhUnEUEhV2SZoFXECAVRYbtonw1mFUr6EZFAftejGSFaxuCqrHTeNa3qgeigx	1001116	10001	2026-12-30 01:32:28.953291+00	2026-12-30 01:32:33.954663+00
79ccb8ae9a0764ec929eaa592b894974	7mrMV26hLj9JO+TNyNFEjf2M/g+9oJHyFvl7T5wKEgU=	25S2Xx7oa28z8EabR1pLX5VLqdsZi2Hz8wJj1RZHAP6C	EozezbcF9HcBdiexbiYiRkxwrmSjEWCYUvA369ahwFi3	1000000	delivered	2	2026-12-30 01:32:30.242472+00	1001126	1025		51vQPZx7LRXyuc9CbHvrERAHdg9gboTNbiy3jLqw9q5HwuoA9JiadVaGLxyd7AnVBwuSSsLM51TvQN5hkZHB7TBA	1001127	10001	2026-12-30 01:32:30.505054+00	2026-12-30 01:32:35.506915+00
193982b08ac44d5e66d7d16cb9243d6d	SUZBsuNK5zO4Ue/pnlaRmbEzZ8Fh0zwbqOvHdhO9jls=	DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	BQQU4gAuoZnpMMrgYW55Hmr4opW3X4T8ooXp22P6JXQt	6323	delivered	0	2026-12-30 01:32:29.028911+00	1001117	1016		5zqyd8siBsaXwC6kpGGxrwAXT9ezGQncxzc8dzyv5oVJ7PkT2Jpf5WBBEpNgMv8YNaFCbm6QMtkc9wb1jdYjf9z8	1001118	10001	2026-12-30 01:32:29.294004+00	2026-12-30 01:32:34.294876+00
cb80d774faacb54b8a5cba66a4c03c3b	wnNR0FptyjLD77UVASe5kqCko733yatN9yEJmqN1PnA=	DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	BQQU4gAuoZnpMMrgYW55Hmr4opW3X4T8ooXp22P6JXQt	100000	delivered	2	2026-12-30 01:32:29.38891+00	1001119	1018		3uMoEEXBFvquepsF63tRauNJovR4LBJhxnxvxsLeTKg78gUgfNFBtQxDgVVfhAWH8TK33TyHUPC1hTEmDUmWhvYy	1001120	10001	2026-12-30 01:32:29.496633+00	2026-12-30 01:32:34.49709+00
d99b84a93028b4889e1dfd62b44092ec	CqcrPV9GSxEjPnoEgQLhNwbolQwtJuMnkAF8hs/XR2M=	FrCFqyzNjkjCaeHSmA49ckwn6ncYR9bQqYw9Lxy8Vjfn	FiYThGcXaxsk2eQQwQ5iZiv8wBUKFEyNk9jupqYyaAX3	1000000	delivered	2	2026-12-30 01:32:29.641753+00	1001122	1021		5MSiHnUwVHZsPUkvhdfLkebaNThwZiDTDrhSgmXjiGxbYKeRAV5NMnmRDhH2AqWezpfhjczFX7tNS2cEUjy8NSSU	1001123	10001	2026-12-30 01:32:29.900645+00	2026-12-30 01:32:34.901544+00
6140aaf4a900721473e23485ecc70fc7	BI2NBq+7tXZR7aFr2VDtpUPnZY4ryx1x4bqOyawm+l4=	D545XPuffGp9PmDZzB7jeVQZubviBYATArmjYVrGDPdC	5RDTekEuj8xhUvFrjSUmViNWZd5NWkn3xMUoT4AU4GnG	1000000	delivered	3	2026-12-30 01:32:29.939779+00	1001124	1023		5hbyqsu9sYneRsF2yTnnUyf9jHE8FmaEoTZvXRqV7ZZnNmgfucL6113rPYVueN6bTyqo2CAnPmoWWXQ7GY9Qzse7	1001125	10001	2026-12-30 01:32:30.199063+00	2026-12-30 01:32:35.199874+00
b1af4ec99dd922690e71cac1ec11cec0	wiauISgMF3oq/YEVsBokkQXckVHwZrl02FmomUEWEwc=	DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	BQQU4gAuoZnpMMrgYW55Hmr4opW3X4T8ooXp22P6JXQt	10000	delivered	2	2026-12-30 01:32:30.565091+00	1001128	1027		2fZk3nzHSM9q2yHjfNsAJVHUs6PVzTMetLDQJ3E5qrESMiWrVtG4NMSDj21BqHM492mM5gBqu9cEAxAMpDbmA7wH	1001129	10001	2026-12-30 01:32:30.674859+00	2026-12-30 01:32:35.675687+00
\.


--
-- Data for Name: payout_batches; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.payout_batches (signature, transaction, state, amount, signed_at, signed_slot, last_valid_height, slot, fee_lamports) FROM stdin;
H8a6WGipPD1BbvEugmsioQqaioEgr7pN6RLbdiR6ULagwDjaBKNzkXXYtM8Pkhjk2buRAnqHN2gWv77XvVHUDLD	\\x020de90d01ca45dcb07325a15caf94530aafe004f479f66ef27b381004bf137050bfeb50c844085a2b6385717dafe781d101c63e50b197d980dac9bc4ad2090702eb6ae3bc3f7ac7692500932ad9ef93dae2279492a9e33153ccdcae88a8315204d0ba509a932ec57cfdb086cbda5b053b96c523f9abac183ee2e34ffe4859a90f0201040810e26cb4103539a3a42e6d987aec30e9ca523a08d040e1386162b401aafe14b7a9434a35b5ec32f1b75fbaddb16d901bee037a97921fec074aafa76fab671c662cb0a82d3dd69373da1c4cecb875af8000464ff5110839a4832de7d9ad942aee8f7ed2c58f1863bb3c0cc2440c5aaca8719fc8f49043b6cabf3f042367076b950306466fe5211732ffecadba72c39be7bc8ce5bbc5f7126b2c439b3a40000000054a535a992921064d24e87160da387c7c35b5ddbc92bb81e41fa8404105448d06ddf6e1d765a193d9cbe146ceeb79ac1cb485ed5f5b37913a8cf5857eff00a93b442cb3912157f13a933d0134282d032b5ffecd01a2dbf1b7790608df002ea78c5ef70a3b2b2349d95b335cce1435a8224bf75ddcd4112117ac0000000004060304000903102700000000000005001a4334594d575851434f4b56354a52585a345046414d5a573735540604030702010a0c40420f000000000006	paid	1000000	2026-12-30 01:32:30.855112+00	1001133	1180	1001169	14030
\.


--
-- Data for Name: payouts; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.payouts (id, wallet, amount, small_charge, opening_charge, postings, state, reason, after_slot, attempts, batch, created_at, due_at, returned_at) FROM stdin;
f3e33c1ba87adfa75e6e6bda10e6094e	AqCsFbYzcfiP8xiaPNBsV9Q2Dtt6LtkhsewDBaaLNRgp	1000000	0	0	[{"to": "liabilities:payouts", "from": "liabilities:balance:AqCsFbYzcfiP8xiaPNBsV9Q2Dtt6LtkhsewDBaaLNRgp", "amount": 1000000}]	paid		1001116	1	H8a6WGipPD1BbvEugmsioQqaioEgr7pN6RLbdiR6ULagwDjaBKNzkXXYtM8Pkhjk2buRAnqHN2gWv77XvVHUDLD	2026-12-30 01:32:28.990082+00	2026-12-30 01:32:28.990082+00	\N
\.


--
-- Data for Name: policies; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.policies (version, body, changes, actor, reason, created_at) FROM stdin;
1	{"rank": {"floor": 0.3, "freshness": 0.15, "similarity": 0.4, "reliability": 0.3, "verification": 0.15}, "split": {"maintainers_bps": 1500, "contributors_bps": 7000, "infrastructure_bps": 1000}, "trust": {"smoothing": 0.2, "checks_kept": 120, "disable_after": 5, "stale_seconds": 604800, "sweep_seconds": 21600, "deprecate_after": 3, "feedback_weight": 0.3, "recheck_seconds": 3600, "feedback_seconds": 2592000}, "payouts": {"minimum": 1000000, "small_charge": 2000, "opening_charge": 250000}, "bounties": {"lowest_fee": 10000, "highest_fee": 100000000, "lowest_stake": 1000000, "lease_seconds": 600, "rejection_bps": 1000, "silence_seconds": 86400, "unstake_seconds": 604800, "verdict_seconds": 21600}, "site_fee": {"lowest": 1000, "highest": 10000}, "search_fee": 1000, "attribution": {"error": {"first": 3, "points": 3}, "field": {"first": 30, "points": 1}, "route": 40, "access": {"first": 2, "points": 10}, "founding": 40, "parameter": {"first": 5, "points": 6}, "threshold": 3, "novelty_bps": 2500, "relapse_days": 7, "maintainer_days": 90}, "hold_seconds": 604800, "install_price": {"lowest": 5000, "highest": 20000}, "submissions_per_hour": 120}	[]	wayfared	The market's first policy.	2026-12-30 01:32:28.376586+00
\.


--
-- Data for Name: price_changes; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.price_changes (skill, number, terms, policy, priced_at) FROM stdin;
127-0-0-1-34577-8cefc6dd19519cf9	1	{"range": {"lowest": 5000, "highest": 20000}, "amount": 6323, "demand": "0.85", "saving": "0.271698", "evidence": {"buyers": 0, "passes": 1, "rediscovery": 144000, "reliability": "0.764", "days_since_pass": 0}, "freshness": "1", "confidence": "0.5", "reliability": "0.764"}	1	2026-12-30 01:32:28.796678+00
127-0-0-1-34577-8cefc6dd19519cf9	2	{"range": {"lowest": 5000, "highest": 20000}, "amount": 6355, "demand": "0.857143", "saving": "0.271698", "evidence": {"buyers": 1, "passes": 1, "rediscovery": 144000, "reliability": "0.7758", "days_since_pass": 0}, "freshness": "1", "confidence": "0.5", "reliability": "0.7758"}	1	2026-12-30 01:32:29.321895+00
\.


--
-- Data for Name: prices; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.prices (skill, terms, policy, changes, priced_at, due_at) FROM stdin;
127-0-0-1-34577-8cefc6dd19519cf9	{"range": {"lowest": 5000, "highest": 20000}, "amount": 6355, "demand": "0.857143", "saving": "0.271698", "evidence": {"buyers": 1, "passes": 1, "rediscovery": 144000, "reliability": "0.7758", "days_since_pass": 0}, "freshness": "1", "confidence": "0.5", "reliability": "0.7758"}	1	2	2026-12-30 01:32:29.321895+00	2026-12-31 01:32:28.796678+00
\.


--
-- Data for Name: river_job; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) FROM stdin;
1	available	0	5	\N	2026-12-30 01:32:28.735959+00	\N	2026-12-30 01:32:28.735959+00	1	{"submission": "991ca04c15af78e2bf3ebac0eff38ef0"}	\N	\N	review_submission	{}	reviews	{}	\N	\N
2	available	0	3	\N	2026-12-30 01:32:29.548768+00	\N	2026-12-30 01:32:29.548768+00	1	{"lease": 1, "bounty": "cb80d774faacb54b8a5cba66a4c03c3b"}	\N	\N	check_delivery	{}	bounties	{}	\N	\N
\.


--
-- Data for Name: river_leader; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.river_leader (elected_at, expires_at, leader_id, name) FROM stdin;
\.


--
-- Data for Name: river_migration; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.river_migration (line, version, created_at) FROM stdin;
main	1	2026-12-30 01:32:27.920956+00
main	2	2026-12-30 01:32:27.923943+00
main	3	2026-12-30 01:32:27.931142+00
main	4	2026-12-30 01:32:27.932172+00
main	5	2026-12-30 01:32:27.937707+00
main	6	2026-12-30 01:32:27.946351+00
main	7	2026-12-30 01:32:27.949367+00
main	8	2026-12-30 01:32:27.956477+00
\.


--
-- Data for Name: river_notification; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.river_notification (id, created_at, payload, topic) FROM stdin;
\.


--
-- Data for Name: river_queue; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.river_queue (name, created_at, metadata, paused_at, updated_at) FROM stdin;
\.


--
-- Data for Name: routes; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.routes (id, hash, key, facts, succeeds) FROM stdin;
1	\\x506c4de8da2565cd3e83e25113881aa212be0ba54ab3695e90bcabdc6875a151	GET http://127.0.0.1:34577/stock	{"field /*/name string","parameter query q","route GET http://127.0.0.1:34577/stock"}	{}
\.


--
-- Data for Name: sale_shares; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.sale_shares (sale, wallet, role, weight, out_of, amount) FROM stdin;
193982b08ac44d5e66d7d16cb9243d6d	2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	contributor	98750	98750	5374
e9982ec1757c587de88ada349b30ea30	2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	contributor	98750	98750	5401
\.


--
-- Data for Name: sales; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.sales (id, skill, buyer, digest, price, policy, rates, credits, repairs, state, repaid, sold_at, release_at) FROM stdin;
193982b08ac44d5e66d7d16cb9243d6d	127-0-0-1-34577-8cefc6dd19519cf9	DK28UEiuwVkVPVVVACRE1mHMYy2osjrMgEKbZg4GuERf	ec476a93485ceac8c1b2c8860fdb6acadd7018bc2ad34194d3d9dab62cee9da1	6323	1	{"maintainers_bps": 1500, "contributors_bps": 7000, "infrastructure_bps": 1000}	{1,2,3,4}	{}	held	f	2026-12-30 01:32:29.298784+00	2027-01-06 01:32:29.298784+00
e9982ec1757c587de88ada349b30ea30	127-0-0-1-34577-8cefc6dd19519cf9	AqCsFbYzcfiP8xiaPNBsV9Q2Dtt6LtkhsewDBaaLNRgp	ec476a93485ceac8c1b2c8860fdb6acadd7018bc2ad34194d3d9dab62cee9da1	6355	1	{"maintainers_bps": 1500, "contributors_bps": 7000, "infrastructure_bps": 1000}	{1,2,3,4}	{}	held	f	2026-12-30 01:32:30.908221+00	2027-01-06 01:32:30.908221+00
\.


--
-- Data for Name: search_entries; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.search_entries (id, skill, terms, weights, passage) FROM stdin;
1	127-0-0-1-34577-8cefc6dd19519cf9	{0,1,127,34577,find,name,shop,stock,word}	{1.6221198,1.2846715,1.2846715,1.2846715,1.2846715,1.2846715,1.2846715,1.6221198,1.2846715}	stock: Find stock in the shop
\.


--
-- Data for Name: search_misses; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.search_misses (day, site, searches) FROM stdin;
\.


--
-- Data for Name: search_models; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.search_models (vectors, model, dimensions) FROM stdin;
search_vectors_8ee03ccafe09cf89	Xenova/all-MiniLM-L6-v2	384
\.


--
-- Data for Name: search_postings; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.search_postings (term, weight, entry) FROM stdin;
0	1.6221198	1
1	1.2846715	1
127	1.2846715	1
34577	1.2846715	1
find	1.2846715	1
name	1.2846715	1
shop	1.2846715	1
stock	1.6221198	1
word	1.2846715	1
\.


--
-- Data for Name: search_terms; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.search_terms (term, entries) FROM stdin;
stock	1
	1
name	1
34577	1
find	1
word	1
127	1
0	1
shop	1
1	1
\.


--
-- Data for Name: search_vectors_8ee03ccafe09cf89; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.search_vectors_8ee03ccafe09cf89 (entry, embedding) FROM stdin;
1	[0.0050354004,0.039611816,-0.029647827,0.044006348,0.005756378,0.04522705,0.048461914,-0.031463623,0.0034008026,-0.05038452,0.080566406,0.008903503,-0.029220581,-0.05807495,-0.02029419,-0.003540039,-0.0023269653,0.06854248,0.027069092,-0.087646484,-0.08996582,-0.08758545,-0.0056915283,0.01625061,0.02670288,0.0149002075,-0.029541016,0.04675293,0.0058517456,-0.08520508,0.0028820038,-0.00077581406,0.11199951,0.03564453,-0.010002136,-0.040161133,-0.005466461,-0.022583008,0.11187744,0.005531311,0.02645874,-0.037109375,-0.08178711,0.008834839,0.09667969,-0.040008545,-0.00932312,0.05847168,0.113586426,0.00076913834,-0.07128906,-0.0692749,-0.0236969,0.037353516,-0.08288574,0.025512695,0.03274536,-0.059783936,0.0769043,-0.015991211,0.079589844,-0.041381836,0.029418945,0.019897461,0.09265137,0.015960693,-0.035949707,0.06463623,-0.026123047,-0.017196655,0.056671143,0.020828247,-0.05206299,0.023498535,-0.118652344,0.0069732666,0.034729004,-0.062347412,0.015037537,-0.021377563,-0.047058105,-0.009216309,-0.0046958923,0.008720398,-0.018096924,0.028076172,0.09234619,0.057159424,0.062927246,-0.040039062,-0.05203247,-0.02355957,-0.045288086,-0.029281616,0.007926941,0.025360107,0.0026988983,0.015327454,0.024505615,-0.0013599396,0.027694702,0.061553955,0.011779785,-0.04537964,-0.115112305,0.0044555664,-0.0770874,0.013427734,-0.03866577,-0.03164673,-0.07330322,0.017562866,-0.008628845,-0.019088745,-0.009231567,-0.0018463135,-0.020492554,-0.025375366,-0.00021445751,0.021713257,0.017532349,0.08135986,-0.016098022,0.0064430237,-0.08081055,0.028411865,-0.010108948,-0,-0.04537964,0.012252808,-0.0149002075,0.017684937,-0.005393982,0.007030487,0.068603516,0.012145996,-0.07537842,0.086242676,-0.03869629,-0.040130615,-0.057647705,-0.007648468,-0.0006146431,-0.0010385513,0.014335632,-0.0059547424,0.031188965,-0.07397461,-0.053588867,-0.028778076,-0.083496094,0.014045715,0.08898926,-0.016967773,-0.0121536255,0.04309082,0.01058197,0.010871887,0.109069824,0.021270752,-0.075805664,0.013969421,-0.014724731,-0.064331055,-0.022857666,0.032836914,0.08532715,-0.029693604,0.021408081,0.012794495,-0.008735657,0.00014102459,-0.058380127,0.017456055,-0.06939697,-0.014595032,0.04248047,0.05328369,-0.055786133,0.029388428,-0.018508911,-0.010192871,0.041809082,0.0041275024,-0.035461426,-0.018920898,0.029830933,0.0042762756,0.083984375,0.05407715,0.026443481,0.057556152,-0.061309814,0.062927246,-0.039611816,0.007789612,-0.02079773,0.13354492,0.018585205,-0.0043792725,0.08477783,-0.017959595,0.04824829,-0.039154053,-0.07714844,-0.024719238,-0.019958496,-0.042236328,0.03955078,-0.020492554,0.04058838,0.14916992,-0.00046300888,0.0015697479,0.009864807,-0.0357666,0.0096206665,0.03414917,-0.089904785,0.032196045,-0.066467285,0.0446167,0.0048675537,0,0.075927734,0.012748718,0.024246216,-0.04611206,-0.101501465,-0.0151901245,-0.0107803345,-0.07519531,0.020507812,0.14050293,0.010910034,0.0050239563,-0.030822754,-0.02520752,-0.0027427673,0.07647705,0.06518555,-0.006111145,0.013076782,-0.03640747,-0.0670166,-0.036010742,-0.016998291,0.060180664,0.015396118,0.019882202,0.07696533,-0.017578125,-0.050567627,-0.048614502,-0.043884277,-0.074157715,0.011993408,0.08673096,-0.068115234,-0.04647827,-0.015525818,0.03137207,0.09899902,-0.016525269,0.036621094,0.03527832,0.03277588,0.042114258,0.0072288513,-0.06549072,0.067993164,0.0051879883,0.1517334,0.0131073,-0.042144775,0.06427002,-0.0496521,0.0075950623,-0.05368042,0.12792969,0.012207031,-0.0009994507,-0.066467285,-0.024719238,-0.03353882,0.0463562,0.018859863,-0.00074481964,-0.015029907,-0.04043579,-0.0496521,0.03475952,0.05593872,-0.023834229,0.09741211,0.022109985,0.095336914,-0.0023536682,-0.07501221,0.07696533,0.013282776,-0.03149414,-0.006511688,0.013626099,0.013519287,-0.0093307495,0.09649658,0.038269043,-0.09240723,0.06512451,-0.007247925,0.014953613,0.03173828,-0.107543945,-0.03933716,0.030303955,0.014419556,-0.060272217,-0.045715332,-0,-0.046569824,-0.10473633,0.09881592,0.018249512,0.11846924,0.010772705,0.06286621,-0.018295288,-0.015106201,0.03515625,-0.046844482,-0.06915283,-0.11810303,0.05279541,-0.049224854,-0.029754639,-0.024536133,0.02709961,-0.020690918,-0.03945923,0.025482178,0.07373047,0.16479492,0.10620117,-0.03439331,-0.009399414,-0.010803223,-0.04257202,0.051086426,0.09075928,0.018585205,0.024810791,0.051696777,-0.015281677,0.0040740967,-0.03036499,-0.0026855469,0.06188965,-0.10443115,-0.040222168,-0.049865723,-0.118652344,-0.029159546,-0.018844604,0.023239136,0.010322571,-0.047607422,-0.05392456,0.026901245,-0.07196045,0.010856628,-0.06463623,-0.009140015,0.06213379,-0.018859863,0.017532349,-0.076171875,-0.04827881,-0.040496826,-0.07171631,-0.062561035,-0.09442139,0.0060310364,0.015655518]
\.


--
-- Data for Name: site_claims; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.site_claims (scope, wallet, site, state, takes_over_at, fee, skill_fees, delisted, problem, found_at, checked_at, due_at) FROM stdin;
shop.example	2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	shop.example	proven	\N	2000	{}	f	\N	2026-12-30 01:32:29.338444+00	2026-12-30 01:32:29.338444+00	2026-12-31 01:32:29.338444+00
\.


--
-- Data for Name: site_fees; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.site_fees (payer, run, purchase, scope, skill, payee, amount, paid_at) FROM stdin;
\.


--
-- Data for Name: sites; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.sites (site, revision, reviewing_until) FROM stdin;
127.0.0.1:34577	1	\N
\.


--
-- Data for Name: skill_credits; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.skill_credits (skill, credit) FROM stdin;
127-0-0-1-34577-8cefc6dd19519cf9	1
127-0-0-1-34577-8cefc6dd19519cf9	2
127-0-0-1-34577-8cefc6dd19519cf9	3
127-0-0-1-34577-8cefc6dd19519cf9	4
\.


--
-- Data for Name: skill_routes; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.skill_routes (skill, route) FROM stdin;
127-0-0-1-34577-8cefc6dd19519cf9	1
\.


--
-- Data for Name: skills; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.skills (id, site, origin, publisher, listed_at, founded, version, author, digest, name, description, inputs, caveats, writes, needs_login, runnable, completeness, schema_quality, rediscovery, probes, answer, state, reason, moderated, measured, reliability, passes, failures, failing, drift, p50_ms, p95_ms, verified_at, due_at, price) FROM stdin;
127-0-0-1-34577-8cefc6dd19519cf9	127.0.0.1:34577	http://127.0.0.1:34577	2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	2026-12-30 01:32:28.796678+00	1	1	2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	ec476a93485ceac8c1b2c8860fdb6acadd7018bc2ad34194d3d9dab62cee9da1	find-stock	Find stock in the shop	[{"name":"word","type":"string","required":true}]	{}	f	f	t	1	0.32	144000	[{"word":"rope"}]	{3883260505138805614,6879454370395075816}	active		f	0.764	0.7758	1	0	0	{}	1.078	1.078	2026-12-30 01:32:28.796678+00	2026-12-30 07:32:28.796678+00	6355
\.


--
-- Data for Name: stray_transfers; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.stray_transfers (signature, slot, amount, found_at, resolved) FROM stdin;
2uyheGgYh5NM6QTGpvod6WB7N94Upt9okJNHTsnJ1H7zsZSHgxTLYfBHPnWgKyepco6A2uN8YZE2pqHtTXbu7n4V	1001130	777	2026-12-30 01:32:30.835941+00	f
\.


--
-- Data for Name: submissions; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.submissions (id, wallet, site, target, skill, version, source, probe, error_probes, unverified, state, reason, caveats, attempts, submitted_at) FROM stdin;
991ca04c15af78e2bf3ebac0eff38ef0	2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	127.0.0.1:34577	127-0-0-1-34577-8cefc6dd19519cf9	127-0-0-1-34577-8cefc6dd19519cf9	1	\\x666f726d61743a20776179666172652f76310a69643a203132372d302d302d312d33343537372d386365666336646431393531396366390a6e616d653a2066696e642d73746f636b0a6465736372697074696f6e3a2046696e642073746f636b20696e207468652073686f700a736974653a203132372e302e302e313a33343537370a696e707574733a0a20202d206e616d653a20776f72640a20202020747970653a20737472696e670a2020202072657175697265643a20747275650a73746570733a0a20202d206d6574686f643a204745540a202020206f726967696e3a20687474703a2f2f3132372e302e302e313a33343537370a20202020706174683a202f73746f636b0a2020202071756572793a0a2020202020202d206e616d653a20710a202020202020202076616c75653a20247b696e7075742e776f72647d0a6f7574636f6d653a0a202061733a20646174610a202066726f6d3a0a20202020696e3a206a736f6e0a20202020726f77733a202f2a0a20206669656c64733a0a202020202d20706174683a202f2a2f6e616d650a202020202020747970653a20737472696e670a	{"word":"rope"}	[]	f	listed		{}	1	2026-12-30 01:32:28.732901+00
\.


--
-- Data for Name: sweep_turns; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.sweep_turns (site, waiting_since, leased_until) FROM stdin;
\.


--
-- Data for Name: treasury; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.treasury (only_row, network, address, fee_payer, probe_secret, opened_slot, reconciled_slot, sound_slot, frozen_because) FROM stdin;
t	solana:EtWTRABZaYq6iMfeYKouRu166VU2xqa1	CPjQvRuwaQrHixgjsWrTKcCkjNMD8i8rkjgeJ5U6b68V	28umua7bCeGy2xoviHQgJVEwSB54m6JFkpya3ocdbKnE	\\xd75111334a5c4823b80f7261c13f284f25d0b1448af34d1684cde5b4f4c7fc4a	1001113	1001133	1001133	
\.


--
-- Data for Name: unpriced_sales; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.unpriced_sales (skill) FROM stdin;
127-0-0-1-34577-8cefc6dd19519cf9
\.


--
-- Data for Name: validators; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.validators (wallet, stake, leaving_at) FROM stdin;
FrCFqyzNjkjCaeHSmA49ckwn6ncYR9bQqYw9Lxy8Vjfn	1000000	\N
D545XPuffGp9PmDZzB7jeVQZubviBYATArmjYVrGDPdC	1000000	\N
25S2Xx7oa28z8EabR1pLX5VLqdsZi2Hz8wJj1RZHAP6C	1000000	\N
\.


--
-- Data for Name: verdicts; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.verdicts (bounty, validator, works, signature, slashed) FROM stdin;
cb80d774faacb54b8a5cba66a4c03c3b	D545XPuffGp9PmDZzB7jeVQZubviBYATArmjYVrGDPdC	\N	\N	0
cb80d774faacb54b8a5cba66a4c03c3b	25S2Xx7oa28z8EabR1pLX5VLqdsZi2Hz8wJj1RZHAP6C	\N	\N	0
cb80d774faacb54b8a5cba66a4c03c3b	FrCFqyzNjkjCaeHSmA49ckwn6ncYR9bQqYw9Lxy8Vjfn	\N	\N	0
\.


--
-- Data for Name: versions; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.versions (skill, number, digest, source, submission, wallet, repair, probes, caveats, runnable, created_at) FROM stdin;
127-0-0-1-34577-8cefc6dd19519cf9	1	ec476a93485ceac8c1b2c8860fdb6acadd7018bc2ad34194d3d9dab62cee9da1	\\x666f726d61743a20776179666172652f76310a69643a203132372d302d302d312d33343537372d386365666336646431393531396366390a6e616d653a2066696e642d73746f636b0a6465736372697074696f6e3a2046696e642073746f636b20696e207468652073686f700a736974653a203132372e302e302e313a33343537370a696e707574733a0a20202d206e616d653a20776f72640a20202020747970653a20737472696e670a2020202072657175697265643a20747275650a73746570733a0a20202d206d6574686f643a204745540a202020206f726967696e3a20687474703a2f2f3132372e302e302e313a33343537370a20202020706174683a202f73746f636b0a2020202071756572793a0a2020202020202d206e616d653a20710a202020202020202076616c75653a20247b696e7075742e776f72647d0a6f7574636f6d653a0a202061733a20646174610a202066726f6d3a0a20202020696e3a206a736f6e0a20202020726f77733a202f2a0a20206669656c64733a0a202020202d20706174683a202f2a2f6e616d650a202020202020747970653a20737472696e670a	991ca04c15af78e2bf3ebac0eff38ef0	2RUGu8s1YttzUJYsfy9usxDWinWwzwu6S8TGihBJgr58	f	[{"word":"rope"}]	{}	t	2026-12-30 01:32:28.796678+00
\.


--
-- Name: admin_log_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.admin_log_id_seq', 2, true);


--
-- Name: bounty_events_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.bounty_events_id_seq', 5, true);


--
-- Name: credits_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.credits_id_seq', 4, true);


--
-- Name: goose_db_version_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.goose_db_version_id_seq', 8, true);


--
-- Name: ledger_postings_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.ledger_postings_id_seq', 22, true);


--
-- Name: river_job_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.river_job_id_seq', 2, true);


--
-- Name: river_notification_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.river_notification_id_seq', 1, false);


--
-- Name: routes_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.routes_id_seq', 1, true);


--
-- Name: search_entries_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.search_entries_id_seq', 1, true);


--
-- Name: admin_log admin_log_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.admin_log
    ADD CONSTRAINT admin_log_pkey PRIMARY KEY (id);


--
-- Name: admins admins_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.admins
    ADD CONSTRAINT admins_pkey PRIMARY KEY (wallet);


--
-- Name: answers answers_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.answers
    ADD CONSTRAINT answers_pkey PRIMARY KEY (purchase);


--
-- Name: api_keys api_keys_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);


--
-- Name: api_keys api_keys_secret_hash_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_secret_hash_key UNIQUE (secret_hash);


--
-- Name: bounties bounties_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.bounties
    ADD CONSTRAINT bounties_pkey PRIMARY KEY (id);


--
-- Name: bounty_events bounty_events_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.bounty_events
    ADD CONSTRAINT bounty_events_pkey PRIMARY KEY (id);


--
-- Name: bounty_leases bounty_leases_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.bounty_leases
    ADD CONSTRAINT bounty_leases_pkey PRIMARY KEY (bounty, number);


--
-- Name: checks checks_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.checks
    ADD CONSTRAINT checks_pkey PRIMARY KEY (skill, number);


--
-- Name: console_links console_links_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.console_links
    ADD CONSTRAINT console_links_pkey PRIMARY KEY (secret_hash);


--
-- Name: console_links console_links_request_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.console_links
    ADD CONSTRAINT console_links_request_key UNIQUE (request);


--
-- Name: console_sessions console_sessions_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.console_sessions
    ADD CONSTRAINT console_sessions_pkey PRIMARY KEY (secret_hash);


--
-- Name: console_sessions console_sessions_proof_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.console_sessions
    ADD CONSTRAINT console_sessions_proof_key UNIQUE (proof);


--
-- Name: contributors contributors_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.contributors
    ADD CONSTRAINT contributors_pkey PRIMARY KEY (wallet);


--
-- Name: credits credits_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.credits
    ADD CONSTRAINT credits_pkey PRIMARY KEY (id);


--
-- Name: feedback feedback_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.feedback
    ADD CONSTRAINT feedback_pkey PRIMARY KEY (wallet, route, day);


--
-- Name: former_fees former_fees_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.former_fees
    ADD CONSTRAINT former_fees_pkey PRIMARY KEY (scope, skill, fee);


--
-- Name: goose_db_version goose_db_version_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.goose_db_version
    ADD CONSTRAINT goose_db_version_pkey PRIMARY KEY (id);


--
-- Name: ledger_balances ledger_balances_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ledger_balances
    ADD CONSTRAINT ledger_balances_pkey PRIMARY KEY (account);


--
-- Name: ledger_checkpoint ledger_checkpoint_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ledger_checkpoint
    ADD CONSTRAINT ledger_checkpoint_pkey PRIMARY KEY (only_row);


--
-- Name: ledger_days ledger_days_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ledger_days
    ADD CONSTRAINT ledger_days_pkey PRIMARY KEY (account, day);


--
-- Name: ledger_entries ledger_entries_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ledger_entries
    ADD CONSTRAINT ledger_entries_pkey PRIMARY KEY (key);


--
-- Name: ledger_flows ledger_flows_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ledger_flows
    ADD CONSTRAINT ledger_flows_pkey PRIMARY KEY (account, day, kind);


--
-- Name: ledger_postings ledger_postings_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ledger_postings
    ADD CONSTRAINT ledger_postings_pkey PRIMARY KEY (id);


--
-- Name: paces paces_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.paces
    ADD CONSTRAINT paces_pkey PRIMARY KEY (queue);


--
-- Name: payments payments_message_hash_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.payments
    ADD CONSTRAINT payments_message_hash_key UNIQUE (message_hash);


--
-- Name: payments payments_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.payments
    ADD CONSTRAINT payments_pkey PRIMARY KEY (id);


--
-- Name: payments payments_signature_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.payments
    ADD CONSTRAINT payments_signature_key UNIQUE (signature);


--
-- Name: payout_batches payout_batches_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.payout_batches
    ADD CONSTRAINT payout_batches_pkey PRIMARY KEY (signature);


--
-- Name: payouts payouts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.payouts
    ADD CONSTRAINT payouts_pkey PRIMARY KEY (id);


--
-- Name: policies policies_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.policies
    ADD CONSTRAINT policies_pkey PRIMARY KEY (version);


--
-- Name: price_changes price_changes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.price_changes
    ADD CONSTRAINT price_changes_pkey PRIMARY KEY (skill, number);


--
-- Name: prices prices_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.prices
    ADD CONSTRAINT prices_pkey PRIMARY KEY (skill);


--
-- Name: river_job river_job_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);


--
-- Name: river_leader river_leader_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);


--
-- Name: river_migration river_migration_pkey1; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);


--
-- Name: river_notification river_notification_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);


--
-- Name: river_queue river_queue_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);


--
-- Name: routes routes_hash_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.routes
    ADD CONSTRAINT routes_hash_key UNIQUE (hash);


--
-- Name: routes routes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.routes
    ADD CONSTRAINT routes_pkey PRIMARY KEY (id);


--
-- Name: sale_shares sale_shares_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sale_shares
    ADD CONSTRAINT sale_shares_pkey PRIMARY KEY (sale, wallet, role);


--
-- Name: sales sales_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sales
    ADD CONSTRAINT sales_pkey PRIMARY KEY (id);


--
-- Name: search_entries search_entries_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.search_entries
    ADD CONSTRAINT search_entries_pkey PRIMARY KEY (id);


--
-- Name: search_entries search_entries_skill_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.search_entries
    ADD CONSTRAINT search_entries_skill_key UNIQUE (skill);


--
-- Name: search_misses search_misses_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.search_misses
    ADD CONSTRAINT search_misses_pkey PRIMARY KEY (day, site);


--
-- Name: search_models search_models_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.search_models
    ADD CONSTRAINT search_models_pkey PRIMARY KEY (vectors);


--
-- Name: search_postings search_postings_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.search_postings
    ADD CONSTRAINT search_postings_pkey PRIMARY KEY (term, weight, entry);


--
-- Name: search_terms search_terms_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.search_terms
    ADD CONSTRAINT search_terms_pkey PRIMARY KEY (term);


--
-- Name: search_vectors_8ee03ccafe09cf89 search_vectors_8ee03ccafe09cf89_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.search_vectors_8ee03ccafe09cf89
    ADD CONSTRAINT search_vectors_8ee03ccafe09cf89_pkey PRIMARY KEY (entry);


--
-- Name: site_claims site_claims_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.site_claims
    ADD CONSTRAINT site_claims_pkey PRIMARY KEY (scope, wallet);


--
-- Name: site_fees site_fees_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.site_fees
    ADD CONSTRAINT site_fees_pkey PRIMARY KEY (payer, run);


--
-- Name: site_fees site_fees_purchase_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.site_fees
    ADD CONSTRAINT site_fees_purchase_key UNIQUE (purchase);


--
-- Name: sites sites_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sites
    ADD CONSTRAINT sites_pkey PRIMARY KEY (site);


--
-- Name: skill_credits skill_credits_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.skill_credits
    ADD CONSTRAINT skill_credits_pkey PRIMARY KEY (skill, credit);


--
-- Name: skill_routes skill_routes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.skill_routes
    ADD CONSTRAINT skill_routes_pkey PRIMARY KEY (skill, route);


--
-- Name: skills skills_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.skills
    ADD CONSTRAINT skills_pkey PRIMARY KEY (id);


--
-- Name: stray_transfers stray_transfers_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.stray_transfers
    ADD CONSTRAINT stray_transfers_pkey PRIMARY KEY (signature);


--
-- Name: submissions submissions_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.submissions
    ADD CONSTRAINT submissions_pkey PRIMARY KEY (id);


--
-- Name: sweep_turns sweep_turns_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sweep_turns
    ADD CONSTRAINT sweep_turns_pkey PRIMARY KEY (site);


--
-- Name: treasury treasury_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.treasury
    ADD CONSTRAINT treasury_pkey PRIMARY KEY (only_row);


--
-- Name: validators validators_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.validators
    ADD CONSTRAINT validators_pkey PRIMARY KEY (wallet);


--
-- Name: verdicts verdicts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.verdicts
    ADD CONSTRAINT verdicts_pkey PRIMARY KEY (bounty, validator);


--
-- Name: versions versions_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.versions
    ADD CONSTRAINT versions_pkey PRIMARY KEY (skill, number);


--
-- Name: a_line_earns_once; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX a_line_earns_once ON public.credits USING btree (route, md5(line));


--
-- Name: admin_log_subject_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX admin_log_subject_id_idx ON public.admin_log USING btree (subject, id);


--
-- Name: answers_stored_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX answers_stored_at_idx ON public.answers USING btree (stored_at);


--
-- Name: api_keys_wallet_created_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX api_keys_wallet_created_at_idx ON public.api_keys USING btree (wallet, created_at);


--
-- Name: bounties_due_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX bounties_due_at_idx ON public.bounties USING btree (due_at) WHERE (due_at IS NOT NULL);


--
-- Name: bounties_posted_at_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX bounties_posted_at_id_idx ON public.bounties USING btree (posted_at, id);


--
-- Name: bounties_requester_posted_at_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX bounties_requester_posted_at_id_idx ON public.bounties USING btree (requester, posted_at, id);


--
-- Name: bounties_site_posted_at_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX bounties_site_posted_at_id_idx ON public.bounties USING btree (site, posted_at, id);


--
-- Name: bounties_state_posted_at_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX bounties_state_posted_at_id_idx ON public.bounties USING btree (state, posted_at, id);


--
-- Name: bounties_submission_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX bounties_submission_idx ON public.bounties USING btree (submission);


--
-- Name: bounties_worker_posted_at_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX bounties_worker_posted_at_id_idx ON public.bounties USING btree (worker, posted_at, id);


--
-- Name: bounty_events_bounty_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX bounty_events_bounty_id_idx ON public.bounty_events USING btree (bounty, id);


--
-- Name: bounty_leases_worker_started_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX bounty_leases_worker_started_at_idx ON public.bounty_leases USING btree (worker, started_at);


--
-- Name: console_links_wallet_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX console_links_wallet_idx ON public.console_links USING btree (wallet);


--
-- Name: console_sessions_wallet_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX console_sessions_wallet_idx ON public.console_sessions USING btree (wallet);


--
-- Name: credits_skill_version_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX credits_skill_version_idx ON public.credits USING btree (skill, version);


--
-- Name: credits_skill_wallet_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX credits_skill_wallet_idx ON public.credits USING btree (skill, wallet) WHERE (route IS NULL);


--
-- Name: credits_wallet_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX credits_wallet_idx ON public.credits USING btree (wallet);


--
-- Name: feedback_given_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX feedback_given_at_idx ON public.feedback USING btree (given_at);


--
-- Name: feedback_skill_version_given_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX feedback_skill_version_given_at_idx ON public.feedback USING btree (skill, version, given_at);


--
-- Name: ledger_postings_entry_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ledger_postings_entry_idx ON public.ledger_postings USING btree (entry);


--
-- Name: ledger_postings_from_account_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ledger_postings_from_account_id_idx ON public.ledger_postings USING btree (from_account, id);


--
-- Name: ledger_postings_to_account_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ledger_postings_to_account_id_idx ON public.ledger_postings USING btree (to_account, id);


--
-- Name: one_holder; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX one_holder ON public.site_claims USING btree (scope) WHERE (state <> 'waiting'::text);


--
-- Name: one_lease_per_site; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX one_lease_per_site ON public.bounties USING btree (site) WHERE (state = ANY (ARRAY['leased'::text, 'checking'::text]));


--
-- Name: one_lease_per_worker; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX one_lease_per_worker ON public.bounties USING btree (worker) WHERE (state = 'leased'::text);


--
-- Name: payments_claimed_at_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX payments_claimed_at_id_idx ON public.payments USING btree (claimed_at, id);


--
-- Name: payments_claimed_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX payments_claimed_at_idx ON public.payments USING btree (claimed_at) WHERE (state = 'failed'::text);


--
-- Name: payments_payer_place_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX payments_payer_place_idx ON public.payments USING btree (payer, place) WHERE (state = 'claimed'::text);


--
-- Name: payments_settled_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX payments_settled_at_idx ON public.payments USING btree (settled_at) WHERE (state = 'settled'::text);


--
-- Name: payments_slot_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX payments_slot_idx ON public.payments USING btree (slot) WHERE (slot IS NOT NULL);


--
-- Name: payout_batches_signed_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX payout_batches_signed_at_idx ON public.payout_batches USING btree (signed_at) WHERE (state = 'sending'::text);


--
-- Name: payout_batches_slot_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX payout_batches_slot_idx ON public.payout_batches USING btree (slot) WHERE (state = 'paid'::text);


--
-- Name: payouts_batch_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX payouts_batch_idx ON public.payouts USING btree (batch);


--
-- Name: payouts_created_at_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX payouts_created_at_id_idx ON public.payouts USING btree (created_at, id);


--
-- Name: payouts_due_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX payouts_due_at_idx ON public.payouts USING btree (due_at) WHERE (state = 'due'::text);


--
-- Name: payouts_returned_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX payouts_returned_at_idx ON public.payouts USING btree (returned_at) WHERE (returned_at IS NOT NULL);


--
-- Name: payouts_wallet_created_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX payouts_wallet_created_at_idx ON public.payouts USING btree (wallet, created_at);


--
-- Name: payouts_wallet_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX payouts_wallet_idx ON public.payouts USING btree (wallet) WHERE (state = 'sending'::text);


--
-- Name: prices_due_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX prices_due_at_idx ON public.prices USING btree (due_at) WHERE (due_at IS NOT NULL);


--
-- Name: prices_policy_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX prices_policy_idx ON public.prices USING btree (policy);


--
-- Name: river_job_args_index; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_job_args_index ON public.river_job USING gin (args);


--
-- Name: river_job_kind; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_job_kind ON public.river_job USING btree (kind);


--
-- Name: river_job_metadata_index; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_job_metadata_index ON public.river_job USING gin (metadata);


--
-- Name: river_job_prioritized_fetching_index; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_job_prioritized_fetching_index ON public.river_job USING btree (state, queue, priority, scheduled_at, id);


--
-- Name: river_job_state_and_finalized_at_index; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_job_state_and_finalized_at_index ON public.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);


--
-- Name: river_job_unique_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX river_job_unique_idx ON public.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND public.river_job_state_in_bitmask(unique_states, state));


--
-- Name: river_notification_created_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_notification_created_at_idx ON public.river_notification USING btree (created_at);


--
-- Name: river_notification_topic_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX river_notification_topic_id_idx ON public.river_notification USING btree (topic, id);


--
-- Name: sale_shares_wallet_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sale_shares_wallet_idx ON public.sale_shares USING btree (wallet);


--
-- Name: sales_buyer_sold_at_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sales_buyer_sold_at_id_idx ON public.sales USING btree (buyer, sold_at, id);


--
-- Name: sales_release_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sales_release_at_idx ON public.sales USING btree (release_at) WHERE (state = 'held'::text);


--
-- Name: sales_skill_buyer_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX sales_skill_buyer_idx ON public.sales USING btree (skill, buyer) WHERE (NOT repaid);


--
-- Name: sales_skill_sold_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sales_skill_sold_at_idx ON public.sales USING btree (skill, sold_at);


--
-- Name: search_vectors_8ee03ccafe09cf89_hnsw; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX search_vectors_8ee03ccafe09cf89_hnsw ON public.search_vectors_8ee03ccafe09cf89 USING hnsw (embedding public.halfvec_ip_ops);


--
-- Name: site_claims_due_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX site_claims_due_at_idx ON public.site_claims USING btree (due_at);


--
-- Name: site_claims_site_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX site_claims_site_idx ON public.site_claims USING btree (site);


--
-- Name: site_claims_site_idx1; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX site_claims_site_idx1 ON public.site_claims USING btree (site) WHERE delisted;


--
-- Name: site_claims_wallet_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX site_claims_wallet_idx ON public.site_claims USING btree (wallet);


--
-- Name: site_fees_paid_at_amount_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX site_fees_paid_at_amount_idx ON public.site_fees USING btree (paid_at) INCLUDE (amount);


--
-- Name: site_fees_payee_scope_paid_at_skill_amount_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX site_fees_payee_scope_paid_at_skill_amount_idx ON public.site_fees USING btree (payee, scope, paid_at) INCLUDE (skill, amount);


--
-- Name: skill_routes_route_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX skill_routes_route_idx ON public.skill_routes USING btree (route);


--
-- Name: skills_due_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX skills_due_at_idx ON public.skills USING btree (due_at) WHERE (due_at IS NOT NULL);


--
-- Name: skills_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX skills_id_idx ON public.skills USING btree (id) WHERE ((failing > 0) OR (drift <> '{}'::text[]));


--
-- Name: skills_id_idx1; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX skills_id_idx1 ON public.skills USING btree (id) WHERE (NOT for_sale);


--
-- Name: skills_site_due_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX skills_site_due_at_idx ON public.skills USING btree (site, due_at) WHERE (due_at IS NOT NULL);


--
-- Name: skills_site_id_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX skills_site_id_idx ON public.skills USING btree (site, id);


--
-- Name: skills_verified_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX skills_verified_at_idx ON public.skills USING btree (verified_at) WHERE (state = 'active'::text);


--
-- Name: stray_transfers_slot_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX stray_transfers_slot_idx ON public.stray_transfers USING btree (slot);


--
-- Name: stray_transfers_slot_idx1; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX stray_transfers_slot_idx1 ON public.stray_transfers USING btree (slot) WHERE (NOT resolved);


--
-- Name: submissions_site_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX submissions_site_idx ON public.submissions USING btree (site) WHERE (state = 'pending'::text);


--
-- Name: submissions_wallet_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX submissions_wallet_idx ON public.submissions USING btree (wallet) WHERE (state = 'pending'::text);


--
-- Name: submissions_wallet_submitted_at_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX submissions_wallet_submitted_at_idx ON public.submissions USING btree (wallet, submitted_at);


--
-- Name: sweep_turns_waiting_since_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sweep_turns_waiting_since_idx ON public.sweep_turns USING btree (waiting_since);


--
-- Name: unpriced_sales_skill_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX unpriced_sales_skill_idx ON public.unpriced_sales USING btree (skill);


--
-- Name: verdicts_validator_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX verdicts_validator_idx ON public.verdicts USING btree (validator);


--
-- Name: versions_submission_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX versions_submission_idx ON public.versions USING btree (submission);


--
-- Name: versions_wallet_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX versions_wallet_idx ON public.versions USING btree (wallet);


--
-- Name: admin_log append_only; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.admin_log FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


--
-- Name: bounty_events append_only; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.bounty_events FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


--
-- Name: credits append_only; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.credits FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


--
-- Name: ledger_entries append_only; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.ledger_entries FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


--
-- Name: ledger_postings append_only; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.ledger_postings FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


--
-- Name: policies append_only; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.policies FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


--
-- Name: price_changes append_only; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.price_changes FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


--
-- Name: sale_shares append_only; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.sale_shares FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


--
-- Name: site_fees append_only; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.site_fees FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


--
-- Name: versions append_only; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.versions FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


--
-- Name: ledger_balances by_postings_only; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER by_postings_only BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON public.ledger_balances FOR EACH STATEMENT WHEN ((pg_trigger_depth() = 0)) EXECUTE FUNCTION public.ledger_refuse_balance();


--
-- Name: ledger_postings move_balances; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER move_balances AFTER INSERT ON public.ledger_postings REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION public.ledger_move_balances();


--
-- Name: sales refunded; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER refunded AFTER UPDATE OF repaid ON public.sales FOR EACH ROW WHEN (new.repaid) EXECUTE FUNCTION public.note_unpriced_sale();


--
-- Name: sales sold; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER sold AFTER INSERT ON public.sales FOR EACH ROW EXECUTE FUNCTION public.note_unpriced_sale();


--
-- Name: bounties bounties_submission_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.bounties
    ADD CONSTRAINT bounties_submission_fkey FOREIGN KEY (submission) REFERENCES public.submissions(id);


--
-- Name: bounty_events bounty_events_bounty_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.bounty_events
    ADD CONSTRAINT bounty_events_bounty_fkey FOREIGN KEY (bounty) REFERENCES public.bounties(id);


--
-- Name: bounty_leases bounty_leases_bounty_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.bounty_leases
    ADD CONSTRAINT bounty_leases_bounty_fkey FOREIGN KEY (bounty) REFERENCES public.bounties(id);


--
-- Name: checks checks_skill_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.checks
    ADD CONSTRAINT checks_skill_fkey FOREIGN KEY (skill) REFERENCES public.skills(id);


--
-- Name: credits credits_route_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.credits
    ADD CONSTRAINT credits_route_fkey FOREIGN KEY (route) REFERENCES public.routes(id);


--
-- Name: credits credits_skill_version_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.credits
    ADD CONSTRAINT credits_skill_version_fkey FOREIGN KEY (skill, version) REFERENCES public.versions(skill, number);


--
-- Name: credits credits_submission_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.credits
    ADD CONSTRAINT credits_submission_fkey FOREIGN KEY (submission) REFERENCES public.submissions(id);


--
-- Name: feedback feedback_route_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.feedback
    ADD CONSTRAINT feedback_route_fkey FOREIGN KEY (route) REFERENCES public.routes(id);


--
-- Name: feedback feedback_skill_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.feedback
    ADD CONSTRAINT feedback_skill_fkey FOREIGN KEY (skill) REFERENCES public.skills(id);


--
-- Name: payouts payouts_batch_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.payouts
    ADD CONSTRAINT payouts_batch_fkey FOREIGN KEY (batch) REFERENCES public.payout_batches(signature);


--
-- Name: price_changes price_changes_skill_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.price_changes
    ADD CONSTRAINT price_changes_skill_fkey FOREIGN KEY (skill) REFERENCES public.skills(id);


--
-- Name: prices prices_skill_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.prices
    ADD CONSTRAINT prices_skill_fkey FOREIGN KEY (skill) REFERENCES public.skills(id);


--
-- Name: sale_shares sale_shares_sale_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sale_shares
    ADD CONSTRAINT sale_shares_sale_fkey FOREIGN KEY (sale) REFERENCES public.sales(id);


--
-- Name: sales sales_skill_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sales
    ADD CONSTRAINT sales_skill_fkey FOREIGN KEY (skill) REFERENCES public.skills(id);


--
-- Name: search_entries search_entries_skill_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.search_entries
    ADD CONSTRAINT search_entries_skill_fkey FOREIGN KEY (skill) REFERENCES public.skills(id) DEFERRABLE INITIALLY DEFERRED;


--
-- Name: search_vectors_8ee03ccafe09cf89 search_vectors_8ee03ccafe09cf89_entry_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.search_vectors_8ee03ccafe09cf89
    ADD CONSTRAINT search_vectors_8ee03ccafe09cf89_entry_fkey FOREIGN KEY (entry) REFERENCES public.search_entries(id) ON DELETE CASCADE;


--
-- Name: skill_credits skill_credits_credit_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.skill_credits
    ADD CONSTRAINT skill_credits_credit_fkey FOREIGN KEY (credit) REFERENCES public.credits(id);


--
-- Name: skill_credits skill_credits_skill_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.skill_credits
    ADD CONSTRAINT skill_credits_skill_fkey FOREIGN KEY (skill) REFERENCES public.skills(id);


--
-- Name: skill_routes skill_routes_route_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.skill_routes
    ADD CONSTRAINT skill_routes_route_fkey FOREIGN KEY (route) REFERENCES public.routes(id);


--
-- Name: skill_routes skill_routes_skill_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.skill_routes
    ADD CONSTRAINT skill_routes_skill_fkey FOREIGN KEY (skill) REFERENCES public.skills(id);


--
-- Name: skills skills_site_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.skills
    ADD CONSTRAINT skills_site_fkey FOREIGN KEY (site) REFERENCES public.sites(site);


--
-- Name: sweep_turns sweep_turns_site_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sweep_turns
    ADD CONSTRAINT sweep_turns_site_fkey FOREIGN KEY (site) REFERENCES public.sites(site);


--
-- Name: verdicts verdicts_bounty_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.verdicts
    ADD CONSTRAINT verdicts_bounty_fkey FOREIGN KEY (bounty) REFERENCES public.bounties(id);


--
-- Name: verdicts verdicts_validator_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.verdicts
    ADD CONSTRAINT verdicts_validator_fkey FOREIGN KEY (validator) REFERENCES public.validators(wallet);


--
-- Name: versions versions_skill_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.versions
    ADD CONSTRAINT versions_skill_fkey FOREIGN KEY (skill) REFERENCES public.skills(id) DEFERRABLE INITIALLY DEFERRED;


--
-- PostgreSQL database dump complete
--

\unrestrict yJw56fMDAh4IesguTSYOC7S5dyieIANpJuRdhGDNPcg3jBl3QnGFEtHHkugwTZ9

