// Every transaction that landed, indexed in memory and kept whole in the journal.
import { BLOCKHASH_LIFETIME_BLOCKS, FINALITY_BLOCKS } from './blocks.mjs';
import { Journal } from './journal.mjs';
import { memoOf } from './wire.mjs';

/**
 * @typedef {import('./bank.mjs').Account} Account
 * @typedef {import('./bank.mjs').Execution} Execution
 * @typedef {import('./journal.mjs').Place} Place
 * @typedef {import('./wire.mjs').Transaction} Transaction
 *
 * @typedef {object} Landing
 * @property {string} signature
 * @property {number} height
 * @property {number} blockTime
 * @property {import('./errors.mjs').TransactionError | null} err
 * @property {string | null} memo
 *
 * @typedef {Landing & Place & {position: number}} Entry position counts from the chain's first transaction
 * @typedef {Landing & {messageHash: string, addresses: string[], changed: number[]}} LandedLine
 * @typedef {{acceptedAt: number}} AcceptedLine
 * @typedef {Omit<Account, 'data'> & {data: string}} SavedAccount
 * @typedef {{transaction: string, meta: Execution['meta'], accounts: Record<string, SavedAccount | null>}} Details
 */

/** After this many blocks, no commitment level still accepts a transaction's blockhash. */
const REPLAY_WINDOW_BLOCKS = BLOCKHASH_LIFETIME_BLOCKS + FINALITY_BLOCKS;

/**
 * How many entries lead the list while holds is true of them.
 * @param {Entry[]} entries
 * @param {(entry: Entry) => boolean} holds
 */
function countWhile(entries, holds) {
  let low = 0;
  for (let high = entries.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (holds(entries[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * @param {Map<string, Entry[]>} index
 * @param {string} address
 * @param {Entry} entry
 */
function file(index, address, entry) {
  const entries = index.get(address);
  if (entries) entries.push(entry);
  else index.set(address, [entry]);
}

export class History {
  /** @type {Journal<LandedLine | AcceptedLine>} */
  #journal;
  /** @type {Entry[]} */
  #all = [];
  /** @type {Map<string, Entry>} */
  #bySignature = new Map();
  /** @type {Map<string, Entry[]>} */
  #mentions = new Map();
  /** @type {Map<string, Entry[]>} */
  #changes = new Map();
  /** @type {Map<string, number>} heights by message hash, oldest first */
  #recentMessages = new Map();

  /** @param {string} dir */
  constructor(dir) {
    this.#journal = new Journal(dir);
    /** @type {Place[]} */
    const accepted = [];
    const horizon = this.#journal.savedHeight - REPLAY_WINDOW_BLOCKS;
    this.#journal.replay((line, place) => {
      if ('signature' in line) this.#index(line, place, line.height >= horizon);
      else if (line.acceptedAt >= horizon) accepted.push(place);
    });
    /** The height at which the chain stopped; 0 for a new one. */
    this.resumeHeight = Math.max(this.#journal.savedHeight, this.#all.at(-1)?.height ?? 0);
    /** The transactions accepted shortly before it stopped, landed or not. */
    this.lastAccepted = accepted.map((place) => Buffer.from(this.#journal.read(place), 'base64'));
  }

  /**
   * @param {LandedLine} line
   * @param {Place} place
   * @param {boolean} recent
   */
  #index({ signature, height, blockTime, err, memo, messageHash, addresses, changed }, { offset, length }, recent) {
    const entry = { signature, height, blockTime, err, memo, offset, length, position: this.#all.length };
    this.#all.push(entry);
    this.#bySignature.set(signature, entry);
    if (recent) this.#recentMessages.set(messageHash, height);
    for (const address of addresses) file(this.#mentions, address, entry);
    for (const i of changed) file(this.#changes, addresses[i], entry);
  }

  /**
   * @param {Transaction} tx
   * @param {number} height
   */
  recordAccepted(tx, height) {
    this.#journal.append({ acceptedAt: height }, tx.bytes.toString('base64'));
  }

  /**
   * @param {Transaction} tx
   * @param {Execution} execution
   * @param {number} height
   * @param {number} blockTime
   */
  recordLanded(tx, { addresses, changed, meta }, height, blockTime) {
    const line = {
      signature: tx.signatures[0],
      messageHash: tx.messageHash,
      height,
      blockTime,
      err: meta.err,
      memo: memoOf(tx),
      addresses,
      changed: [...changed.keys()].map((address) => addresses.indexOf(address)),
    };
    const accounts = Object.fromEntries([...changed].map(([address, account]) => [address, account && { ...account, data: account.data.toString('base64') }]));
    /** @type {Details} */
    const details = { transaction: tx.bytes.toString('base64'), meta, accounts };
    const text = JSON.stringify(details, (_, value) => (typeof value === 'bigint' ? String(value) : value));
    this.#index(line, this.#journal.append(line, text), true);
  }

  /**
   * Makes the chain up to height durable. Nothing of it may be reported before this returns.
   * @param {number} height
   */
  seal(height) {
    if (this.#all.at(-1)?.height === height) this.#journal.sync();
    this.#journal.saveHeight(height);
    for (const [messageHash, landedAt] of this.#recentMessages) {
      if (landedAt >= height - REPLAY_WINDOW_BLOCKS) break;
      this.#recentMessages.delete(messageHash);
    }
  }

  /**
   * @param {Transaction} tx
   * @param {number} height
   */
  processedBy(tx, height) {
    return (this.#recentMessages.get(tx.messageHash) ?? Infinity) <= height;
  }

  /**
   * @param {string} signature
   * @param {number} height
   */
  find(signature, height) {
    const entry = this.#bySignature.get(signature);
    return entry && entry.height <= height ? entry : undefined;
  }

  /** @param {number} height */
  count(height) {
    return countWhile(this.#all, (entry) => entry.height <= height);
  }

  /**
   * The transactions that name address, newest first. Both bounds are exclusive.
   * @param {string} address
   * @param {{height: number, before?: Entry, until?: Entry, limit: number}} range
   */
  mentioning(address, { height, before, until, limit }) {
    const entries = this.#mentions.get(address) ?? [];
    const end = countWhile(entries, (entry) => entry.height <= height && entry.position < (before?.position ?? Infinity));
    const start = countWhile(entries, (entry) => entry.position <= (until?.position ?? -1));
    return entries.slice(Math.max(start, end - limit), end).reverse();
  }

  /**
   * @param {Entry} entry
   * @returns {Details}
   */
  details(entry) {
    const { transaction, meta, accounts } = JSON.parse(this.#journal.read(entry));
    const lamports = { fee: BigInt(meta.fee), preBalances: meta.preBalances.map(BigInt), postBalances: meta.postBalances.map(BigInt) };
    return { transaction, meta: { ...meta, ...lamports }, accounts };
  }

  changedAddresses() {
    return [...this.#changes.keys()];
  }

  /**
   * @param {string} address
   * @param {number} height
   */
  changedSince(address, height) {
    return (this.#changes.get(address)?.at(-1)?.height ?? 0) > height;
  }

  /**
   * @param {string} address
   * @param {number} height
   * @returns {Account | null | undefined} undefined if nothing had changed the account by then
   */
  accountAt(address, height) {
    const entries = this.#changes.get(address) ?? [];
    const count = countWhile(entries, (entry) => entry.height <= height);
    if (count === 0) return undefined;
    const saved = this.details(entries[count - 1]).accounts[address];
    return saved && { ...saved, lamports: BigInt(saved.lamports), data: Buffer.from(saved.data, 'base64') };
  }
}
