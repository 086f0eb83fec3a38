// Slots and blockhashes are functions of block height, so an empty block needs no record.
import { createHash } from 'node:crypto';
import bs58 from 'bs58';

/** A new chain starts with enough blocks behind it that every look-back has an answer. */
export const FIRST_HEIGHT = 1000;
export const BLOCKHASH_LIFETIME_BLOCKS = 150;
export const FINALITY_BLOCKS = 32;

/**
 * Slots run far ahead of heights, and one is skipped after every tenth block, so that code
 * which takes one for the other fails.
 * @param {number} height
 */
export function slotAt(height) {
  return 1_000_000 + height + Math.floor(height / 10);
}

/**
 * A blockhash ends with its block's height.
 * @param {string} chainID
 * @param {number} height
 */
export function blockhashAt(chainID, height) {
  const hash = createHash('sha256').update(`${chainID} ${height}`).digest();
  hash.writeUIntBE(height, 26, 6);
  return bs58.encode(hash);
}

/**
 * @param {string} chainID
 * @param {string} blockhash
 * @returns {number} the height of the block, or -Infinity if the hash is not this chain's
 */
export function heightOf(chainID, blockhash) {
  const height = Buffer.from(bs58.decode(blockhash)).readUIntBE(26, 6);
  return blockhashAt(chainID, height) === blockhash ? height : -Infinity;
}
