// Reads legacy, version 0 and version 1 transactions. It accepts only canonical bytes:
// LiteSVM aborts the process on a transaction that it cannot deserialize.
import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import bs58 from 'bs58';

/**
 * @typedef {{programIdIndex: number, accounts: number[], data: Buffer}} Instruction
 * @typedef {{accountKey: string, writableIndexes: number[], readonlyIndexes: number[]}} Lookup
 * @typedef {{numRequiredSignatures: number, numReadonlySignedAccounts: number, numReadonlyUnsignedAccounts: number}} Header
 * @typedef {{priorityFee: bigint | null, computeUnitLimit: number | null, loadedAccountsDataSizeLimit: number | null, heapSize: number | null}} Budget
 *
 * @typedef {object} Message
 * @property {'legacy' | 0 | 1} version
 * @property {Header} header
 * @property {string[]} accountKeys
 * @property {string} blockhash
 * @property {Instruction[]} instructions
 * @property {Lookup[]} [lookups] version 0 only
 * @property {Budget} [budget] version 1 only
 *
 * @typedef {Message & {bytes: Buffer, signatures: string[], messageHash: string}} Transaction
 */

const VERSION_0 = 0x80;
const VERSION_1 = 0x81;
const MAX_BYTES = 1232;
export const MAX_BYTES_V1 = 4096;
const MEMO_PROGRAMS = ['MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr', 'Memo1UhkJRfHyvLMcVucJwxXeuD728EqVDDwQDxFMNo'];

class Reader {
  offset = 0;

  /** @param {Buffer} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  /** @param {number} length */
  take(length) {
    if (this.offset + length > this.bytes.length) throw new Error('unexpected end of input');
    this.offset += length;
    return this.bytes.subarray(this.offset - length, this.offset);
  }

  byte() {
    return this.take(1)[0];
  }

  /** @param {number} length */
  base58(length) {
    return bs58.encode(this.take(length));
  }

  /** A compact-u16. Nothing in a transaction is long enough to need its third byte. */
  length() {
    const low = this.byte();
    if (low < 0x80) return low;
    const high = this.byte();
    if (high === 0 || high >= 0x80) throw new Error('invalid length');
    return (low & 0x7f) | (high << 7);
  }

  indexes() {
    return [...this.take(this.length())];
  }

  /** @returns {Header} */
  header() {
    const [numRequiredSignatures, numReadonlySignedAccounts, numReadonlyUnsignedAccounts] = this.take(3);
    return { numRequiredSignatures, numReadonlySignedAccounts, numReadonlyUnsignedAccounts };
  }
}

/**
 * @template T
 * @param {number} length
 * @param {() => T} read
 */
const repeat = (length, read) => Array.from({ length }, read);

/**
 * @param {Reader} r
 * @returns {Message}
 */
function readLegacyOrV0(r) {
  const versioned = r.bytes[r.offset] >= VERSION_0;
  if (versioned && r.byte() !== VERSION_0) throw new Error('unsupported message version');
  const message = {
    header: r.header(),
    accountKeys: repeat(r.length(), () => r.base58(32)),
    blockhash: r.base58(32),
    instructions: repeat(r.length(), () => ({ programIdIndex: r.byte(), accounts: r.indexes(), data: r.take(r.length()) })),
  };
  if (!versioned) return { ...message, version: 'legacy' };
  const lookups = repeat(r.length(), () => ({ accountKey: r.base58(32), writableIndexes: r.indexes(), readonlyIndexes: r.indexes() }));
  return { ...message, version: 0, lookups };
}

/**
 * The layout is SIMD-0385's.
 * @param {Reader} r
 * @returns {Message}
 */
function readV1(r) {
  r.byte();
  const header = r.header();
  const mask = r.take(4).readUInt32LE();
  if (mask > 0b11111 || (mask & 1) !== ((mask >> 1) & 1)) throw new Error('invalid config mask');
  const blockhash = r.base58(32);
  const [instructionCount, keyCount] = r.take(2);
  if (instructionCount > 64 || keyCount > 64 || header.numRequiredSignatures > 12) throw new Error('too many instructions, addresses or signatures');
  const accountKeys = repeat(keyCount, () => r.base58(32));
  const option = (/** @type {number} */ bit) => (mask & bit ? r.take(4).readUInt32LE() : null);
  const budget = {
    priorityFee: mask & 1 ? r.take(8).readBigUInt64LE() : null,
    computeUnitLimit: option(0b100),
    loadedAccountsDataSizeLimit: option(0b1000),
    heapSize: option(0b10000),
  };
  const instructions = repeat(instructionCount, () => r.take(4)).map((sizes) => ({
    programIdIndex: sizes[0],
    accounts: [...r.take(sizes[1])],
    data: r.take(sizes.readUInt16LE(2)),
  }));
  return { version: 1, header, accountKeys, blockhash, instructions, budget };
}

/**
 * @param {Buffer} bytes
 * @returns {Transaction}
 */
export function readTransaction(bytes) {
  const v1 = bytes[0] === VERSION_1;
  const limit = v1 ? MAX_BYTES_V1 : MAX_BYTES;
  if (bytes.length > limit) throw new Error(`too large: ${bytes.length} bytes (max: ${limit} bytes)`);

  const r = new Reader(bytes);
  const leading = v1 ? [] : repeat(r.length(), () => r.base58(64));
  const start = r.offset;
  const message = v1 ? readV1(r) : readLegacyOrV0(r);
  const messageHash = createHash('sha256').update(bytes.subarray(start, r.offset)).digest('base64');
  const signatures = v1 ? repeat(message.header.numRequiredSignatures, () => r.base58(64)) : leading;
  if (r.offset !== bytes.length) throw new Error('trailing bytes');
  if (signatures.length === 0) throw new Error('no signatures');
  return { ...message, bytes, signatures, messageHash };
}

/**
 * The memos as a node lists them: each with its length in bytes, joined by semicolons.
 * @param {Transaction} tx
 */
export function memoOf(tx) {
  const memos = tx.instructions
    .filter(({ programIdIndex }) => MEMO_PROGRAMS.includes(tx.accountKeys[programIdIndex]))
    .map(({ data }) => `[${data.length}] ${isUtf8(data) ? data.toString() : '(unparseable)'}`);
  return memos.length > 0 ? memos.join('; ') : null;
}
