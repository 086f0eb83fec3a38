// Makes blocks out of accepted transactions. A message lands at most once, and never after
// its blockhash has expired. A block is made and saved in one turn of the event loop, so no
// request sees a part of one.
import { Bank, SYSTEM_PROGRAM } from './bank.mjs';
import { BLOCKHASH_LIFETIME_BLOCKS, FINALITY_BLOCKS, FIRST_HEIGHT, blockhashAt, heightOf } from './blocks.mjs';
import { History } from './history.mjs';
import { newMint } from './token.mjs';
import { readTransaction } from './wire.mjs';

/**
 * @typedef {import('./bank.mjs').Account} Account
 * @typedef {import('./errors.mjs').TransactionError} TransactionError
 * @typedef {import('./wire.mjs').Transaction} Transaction
 * @typedef {{dir: string, faucet: string, mint: string, decimals: number, slotMs: number, landingDelayMs: number}} Settings
 * @typedef {{tx: Transaction, dueMs: number, dueHeight: number, lastValidHeight: number}} Pending
 */

const FAUCET_LAMPORTS = 500_000_000n * 1_000_000_000n;
/** The longest that the faucet waits for a block, however slow the chain is. */
const FAUCET_WAIT_MS = 100;

const unixTime = () => Math.floor(Date.now() / 1000);

export class Cluster {
  bank = new Bank();
  /** While it is set, accepted transactions wait, and their blockhashes go on ageing. */
  held = false;
  #settings;
  /** @type {Map<string, Account>} */
  #genesis = new Map();
  /** @type {Map<string, Pending>} by signature, in order of arrival */
  #pending = new Map();
  /** @type {{tx: Transaction, done: (err: TransactionError | null) => void}[]} */
  #fromFaucet = [];
  /** @type {NodeJS.Timeout | undefined} */
  #timer;
  #nextBlockMs = Infinity;

  /** @param {Settings} settings */
  constructor(settings) {
    this.#settings = settings;
    this.history = new History(settings.dir);
    this.height = Math.max(this.history.resumeHeight, FIRST_HEIGHT);

    const mint = newMint(settings.faucet, settings.decimals);
    this.#genesis.set(settings.mint, { ...mint, lamports: this.bank.rentExemptMinimum(mint.data.length), executable: false });
    this.#genesis.set(settings.faucet, { lamports: FAUCET_LAMPORTS, owner: SYSTEM_PROGRAM, data: Buffer.alloc(0), executable: false });
    const addresses = [...this.#genesis.keys(), ...this.history.changedAddresses()];
    const accounts = addresses.map((address) => ({ address, account: this.#recorded(address, this.height) }));
    // A program loads only once the account that holds its code is there.
    accounts.sort((a, b) => Number(a.account?.executable ?? false) - Number(b.account?.executable ?? false));
    for (const { address, account } of accounts) this.bank.set(address, account);
    this.bank.setClock(this.height, unixTime());

    for (const bytes of this.history.lastAccepted.splice(0)) this.#enqueue(readTransaction(bytes), 0);
    this.#scheduleBlock(settings.slotMs);
  }

  get finalizedHeight() {
    return this.height - FINALITY_BLOCKS;
  }

  /** @param {number} height */
  blockhashAt(height) {
    return blockhashAt(this.#settings.faucet, height);
  }

  /**
   * Whether the block at height knows blockhash as one of its last maxAge.
   * @param {string} blockhash
   * @param {number} height
   */
  isRecent(blockhash, height, maxAge = BLOCKHASH_LIFETIME_BLOCKS) {
    const age = height - heightOf(this.#settings.faucet, blockhash);
    return age >= 0 && age <= maxAge;
  }

  /**
   * @param {string} address
   * @param {number} height
   */
  accountAt(address, height) {
    return this.history.changedSince(address, height) ? this.#recorded(address, height) : this.bank.get(address);
  }

  /**
   * Runs tx against the accounts as they were at height.
   * @param {Transaction} tx
   * @param {number} height
   * @param {boolean} verifySignatures
   */
  simulate(tx, height, verifySignatures) {
    const used = [...this.bank.addressesOf(tx).addresses, ...(tx.lookups ?? []).map(({ accountKey }) => accountKey)];
    const changed = used.filter((address) => this.history.changedSince(address, height));
    return this.bank.simulate(tx, verifySignatures, new Map(changed.map((address) => [address, this.#recorded(address, height)])));
  }

  /**
   * Takes a transaction with verified signatures, to land after the usual delay or lateBlocks.
   * @param {Transaction} tx
   * @param {number} lateBlocks
   */
  accept(tx, lateBlocks) {
    if (this.#enqueue(tx, lateBlocks)) this.history.recordAccepted(tx, this.height);
  }

  /**
   * Lands the faucet's transaction in the next block, held or not, unless it would fail.
   * @param {Transaction} tx
   * @returns {Promise<TransactionError | null>}
   */
  landForFaucet(tx) {
    if (this.#nextBlockMs > performance.now() + FAUCET_WAIT_MS) this.#scheduleBlock(FAUCET_WAIT_MS);
    return new Promise((done) => this.#fromFaucet.push({ tx, done }));
  }

  /**
   * Jumps forward. Pending transactions need not wait out their landing delay.
   * @param {number} blocks
   */
  advance(blocks) {
    const target = this.height + blocks;
    while (this.height < target) {
      const empty = this.held || this.#pending.size === 0;
      if (empty && this.#fromFaucet.length === 0) this.height = target - 1;
      this.#makeBlock(Infinity);
    }
  }

  /**
   * @param {string} address
   * @param {number} height
   */
  #recorded(address, height) {
    const account = this.history.accountAt(address, height);
    return account === undefined ? (this.#genesis.get(address) ?? null) : account;
  }

  /**
   * @param {Transaction} tx
   * @param {number} lateBlocks
   */
  #enqueue(tx, lateBlocks) {
    const [signature] = tx.signatures;
    if (this.#pending.has(signature) || this.history.processedBy(tx, this.height) || !this.isRecent(tx.blockhash, this.height)) return false;
    const lastValidHeight = heightOf(this.#settings.faucet, tx.blockhash) + BLOCKHASH_LIFETIME_BLOCKS;
    const dueHeight = Math.min(this.height + 1 + lateBlocks, lastValidHeight);
    this.#pending.set(signature, { tx, dueMs: performance.now() + this.#settings.landingDelayMs, dueHeight, lastValidHeight });
    return true;
  }

  /**
   * Blocks missed during a stall are not made up for: that would expire blockhashes which
   * stalled clients have had no time to use.
   * @param {number} delayMs
   */
  #scheduleBlock(delayMs) {
    clearTimeout(this.#timer);
    this.#nextBlockMs = performance.now() + delayMs;
    this.#timer = setTimeout(() => {
      this.#scheduleBlock(this.#settings.slotMs);
      this.#makeBlock(performance.now());
    }, delayMs);
  }

  /** @param {number} nowMs */
  #makeBlock(nowMs) {
    const height = this.height + 1;
    const blockTime = unixTime();
    this.bank.setClock(height, blockTime);
    const land = (/** @type {Transaction} */ tx) => {
      if (this.history.processedBy(tx, height)) return;
      const execution = this.bank.execute(tx);
      if (execution) this.history.recordLanded(tx, execution, height, blockTime);
    };

    for (const [signature, { tx, dueMs, dueHeight, lastValidHeight }] of this.#pending) {
      const expired = height > lastValidHeight;
      if (!expired && (this.held || nowMs < dueMs || height < dueHeight)) continue;
      this.#pending.delete(signature);
      if (!expired) land(tx);
    }
    for (const { tx, done } of this.#fromFaucet.splice(0)) {
      const err = this.history.processedBy(tx, height) ? 'AlreadyProcessed' : this.simulate(tx, height, true).err;
      if (!err) land(tx);
      done(err);
    }
    this.history.seal(height);
    this.height = height;
  }
}
