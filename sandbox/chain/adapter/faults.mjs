// Seeded faults. Each kind draws from its own sequence, so how often a client polls does not
// change which of its sends go wrong.
import { createHash } from 'node:crypto';

/**
 * @typedef {object} Plan
 * @property {string} seed
 * @property {number} lostAnswer
 * @property {number} droppedSend
 * @property {number} lateLanding
 * @property {number} maxLateBlocks
 * @property {number} failedRead
 * @property {number} callsPerSecond
 * @property {number} accountsPerCall
 *
 * @typedef {'lostAnswer' | 'droppedSend' | 'lateLanding' | 'failedRead'} Kind
 */

const READ_FAILURES = /** @type {const} */ ([429, 503, 'hang up']);
/** Each provider has a JSON-RPC code of its own for a rate limit. */
const RATE_LIMIT_CODES = [-32007, -32429, -32005, 429];
const PLAN_LIMIT_CODE = -32615;
const BURST_SECONDS = 0.1;

export class Faults {
  /** @type {Plan | undefined} */
  #plan;
  /** @type {Map<string, number>} */
  #draws = new Map();
  /** How many of each kind have happened since the chain started. */
  injected = { lostAnswer: 0, droppedSend: 0, lateLanding: 0, failedRead: 0, overRate: 0, overSize: 0 };
  /** The rate limit's token bucket, and when it was last filled. */
  #bucket = { calls: Infinity, atMs: 0 };

  /** @param {Plan} plan */
  set(plan) {
    this.#plan = plan;
    this.#draws.clear();
  }

  /** @param {Kind} kind */
  strikes(kind) {
    if (!this.#plan?.[kind] || this.#draw(kind) >= this.#plan[kind]) return false;
    this.injected[kind]++;
    return true;
  }

  lateBlocks() {
    return this.#plan && this.strikes('lateLanding') ? 1 + Math.floor(this.#draw('lateBlocks') * this.#plan.maxLateBlocks) : 0;
  }

  readFailure() {
    return this.strikes('failedRead') ? READ_FAILURES[Math.floor(this.#draw('readFailure') * READ_FAILURES.length)] : undefined;
  }

  /**
   * The refusal that a provider would give to a request beyond its plan, if any.
   * @param {({method?: unknown, params?: unknown} | null)[]} calls
   */
  overLimit(calls) {
    const { callsPerSecond = 0, accountsPerCall = 0 } = this.#plan ?? {};
    if (callsPerSecond > 0) {
      const atMs = performance.now();
      const refilled = this.#bucket.calls + ((atMs - this.#bucket.atMs) / 1000) * callsPerSecond;
      this.#bucket = { calls: Math.min(refilled, Math.max(callsPerSecond * BURST_SECONDS, 1)), atMs };
      if (this.#bucket.calls < 1) {
        const code = RATE_LIMIT_CODES[this.injected.overRate++ % RATE_LIMIT_CODES.length];
        return { status: 429, code, message: `This plan allows ${callsPerSecond} calls a second` };
      }
      this.#bucket.calls -= calls.length;
    }
    const accounts = calls.map((call) => (call?.method === 'getMultipleAccounts' && Array.isArray(call.params) ? call.params[0] : null));
    if (accountsPerCall > 0 && accounts.some((keys) => Array.isArray(keys) && keys.length > accountsPerCall)) {
      this.injected.overSize++;
      return { status: 413, code: PLAN_LIMIT_CODE, message: `This plan allows ${accountsPerCall} accounts in a call` };
    }
    return undefined;
  }

  /**
   * @param {string} sequence
   * @returns {number} from 0 up to, but not including, 1
   */
  #draw(sequence) {
    const n = this.#draws.get(sequence) ?? 0;
    this.#draws.set(sequence, n + 1);
    return createHash('sha256').update(`${this.#plan?.seed} ${sequence} ${n}`).digest().readUInt32BE() / 2 ** 32;
  }
}
