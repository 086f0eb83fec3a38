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
 *
 * @typedef {'lostAnswer' | 'droppedSend' | 'lateLanding' | 'failedRead'} Kind
 */

const READ_FAILURES = /** @type {const} */ ([429, 503, 'hang up']);

export class Faults {
  /** @type {Plan | undefined} */
  #plan;
  /** @type {Map<string, number>} */
  #draws = new Map();
  /** How many of each kind have happened since the chain started. */
  injected = { lostAnswer: 0, droppedSend: 0, lateLanding: 0, failedRead: 0 };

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
   * @param {string} sequence
   * @returns {number} from 0 up to, but not including, 1
   */
  #draw(sequence) {
    const n = this.#draws.get(sequence) ?? 0;
    this.#draws.set(sequence, n + 1);
    return createHash('sha256').update(`${this.#plan?.seed} ${sequence} ${n}`).digest().readUInt32BE() / 2 ** 32;
  }
}
