// Checks the parameters of a call, and refuses what a node refuses.
import bs58 from 'bs58';
import { slotAt } from './blocks.mjs';
import { Code, RpcError, invalidParams } from './errors.mjs';

/**
 * @typedef {import('./cluster.mjs').Cluster} Cluster
 * @typedef {Record<string, unknown>} Config
 * @typedef {Record<string, (params: unknown[]) => unknown>} Methods
 */

/** @param {string} expected */
const wrongType = (expected) => invalidParams(`Invalid params: invalid type, expected ${expected}.`);

/** @param {unknown} value */
export function text(value) {
  if (typeof value !== 'string') throw wrongType('a string');
  return value;
}

/** @param {unknown} value */
export function unsigned(value) {
  if (typeof value !== 'number' || !Number.isInteger(value) || value < 0 || value >= 2 ** 64) throw wrongType('an unsigned integer');
  return value;
}

/** @param {unknown} value */
export function flag(value) {
  if (typeof (value ?? false) !== 'boolean') throw wrongType('a boolean');
  return value === true;
}

/**
 * @param {unknown} value
 * @param {number} max
 * @returns {unknown[]}
 */
export function list(value, max) {
  if (!Array.isArray(value)) throw wrongType('a sequence');
  if (value.length > max) throw invalidParams(`Too many inputs provided; max ${max}`);
  return value;
}

/** @param {unknown} value */
export function config(value) {
  if (typeof (value ?? {}) !== 'object' || Array.isArray(value)) throw wrongType('a configuration object');
  return /** @type {Config} */ (value ?? {});
}

/**
 * @template {string} T
 * @param {unknown} value
 * @param {T[]} choices
 */
export function oneOf(value, choices) {
  const choice = choices.find((candidate) => candidate === value);
  if (!choice) throw invalidParams(`Invalid params: unknown variant \`${text(value)}\`, expected one of ${choices.join(', ')}.`);
  return choice;
}

/**
 * @param {unknown} value
 * @param {number} bytes
 */
function base58(value, bytes) {
  const encoded = text(value);
  // Decoding takes quadratic time.
  if (encoded.length > 2 * bytes) throw invalidParams('Invalid param: WrongSize');
  const decoded = bs58.decodeUnsafe(encoded);
  if (decoded?.length !== bytes) throw invalidParams(`Invalid param: ${decoded ? 'WrongSize' : 'Invalid'}`);
  return encoded;
}

/** @param {unknown} value an address or a blockhash */
export const address = (value) => base58(value, 32);

/** @param {unknown} value */
export const signature = (value) => base58(value, 64);

/**
 * The height that a call reads at. As on a real node, the default is finalized. The chain has
 * no forks, so what is processed is confirmed.
 * @param {Cluster} cluster
 * @param {{commitment?: unknown, minContextSlot?: unknown}} options
 */
export function heightFor(cluster, { commitment, minContextSlot }) {
  const level = oneOf(commitment ?? 'finalized', ['processed', 'confirmed', 'finalized']);
  const height = level === 'finalized' ? cluster.finalizedHeight : cluster.height;
  if (slotAt(height) < unsigned(minContextSlot ?? 0)) {
    throw new RpcError(Code.minContextSlotNotReached, 'Minimum context slot has not been reached', { contextSlot: slotAt(height) });
  }
  return height;
}

/** The release of Agave whose RPC the adapter follows. */
export const API_VERSION = '4.0.0';

/**
 * @template T
 * @param {number} height
 * @param {T} value
 */
export function withContext(height, value) {
  return { context: { apiVersion: API_VERSION, slot: slotAt(height) }, value };
}
