// The methods that read transactions which have landed.
import bs58 from 'bs58';
import { slotAt } from './blocks.mjs';
import { Code, RpcError, invalidParams } from './errors.mjs';
import { address, config, flag, heightFor, list, oneOf, signature, unsigned, withContext } from './params.mjs';
import { readTransaction } from './wire.mjs';

/** @typedef {import('./history.mjs').Entry} Entry */

const MAX_STATUSES = 256;
const MAX_SIGNATURES = 1000;
/** How many finalized blocks a node's status cache holds. */
const STATUS_CACHE_BLOCKS = 300;

/** @param {Entry} entry */
const statusOf = ({ err }) => (err ? { Err: err } : { Ok: null });

/** @param {import('./wire.mjs').Transaction} tx */
function asJSON(tx) {
  return {
    signatures: tx.signatures,
    message: {
      header: tx.header,
      accountKeys: tx.accountKeys,
      recentBlockhash: tx.blockhash,
      instructions: tx.instructions.map((instruction) => ({ ...instruction, data: bs58.encode(instruction.data), stackHeight: 1 })),
      addressTableLookups: tx.lookups,
      transactionConfig: tx.budget,
    },
  };
}

/**
 * @param {import('./cluster.mjs').Cluster} cluster
 * @returns {import('./params.mjs').Methods}
 */
export function historyMethods(cluster) {
  const { history } = cluster;
  const isFinal = (/** @type {Entry} */ entry) => entry.height <= cluster.finalizedHeight;
  const confirmationStatus = (/** @type {Entry} */ entry) => (isFinal(entry) ? 'finalized' : 'confirmed');

  /** @param {{commitment?: unknown, minContextSlot?: unknown}} options */
  function confirmedHeight(options) {
    if (options.commitment === 'processed') throw invalidParams('Method does not support commitment below `confirmed`');
    return heightFor(cluster, options);
  }

  /**
   * @param {unknown} value
   * @param {number} height
   */
  function bound(value, height) {
    if (value === undefined || value === null) return undefined;
    const entry = history.find(signature(value), height);
    if (!entry) throw new RpcError(Code.filterTransactionNotFound, `Transaction ${value} not found`);
    return entry;
  }

  return {
    getSignatureStatuses([signatures, options]) {
      const oldest = flag(config(options).searchTransactionHistory) ? 0 : cluster.finalizedHeight - STATUS_CACHE_BLOCKS;
      const statuses = list(signatures, MAX_STATUSES).map((value) => {
        const entry = history.find(signature(value), cluster.height);
        if (!entry || entry.height <= oldest) return null;
        return {
          slot: slotAt(entry.height),
          confirmations: isFinal(entry) ? null : cluster.height - entry.height,
          err: entry.err,
          status: statusOf(entry),
          confirmationStatus: confirmationStatus(entry),
        };
      });
      return withContext(cluster.height, statuses);
    },

    getSignaturesForAddress([key, value]) {
      const options = config(value);
      const limit = unsigned(options.limit ?? MAX_SIGNATURES);
      if (limit === 0 || limit > MAX_SIGNATURES) throw invalidParams(`Invalid limit; max ${MAX_SIGNATURES}`);
      const height = confirmedHeight(options);
      const range = { height, limit, before: bound(options.before, height), until: bound(options.until, height) };
      return history.mentioning(address(key), range).map((entry) => ({
        signature: entry.signature,
        slot: slotAt(entry.height),
        err: entry.err,
        memo: entry.memo,
        blockTime: entry.blockTime,
        confirmationStatus: confirmationStatus(entry),
      }));
    },

    getTransaction([key, value]) {
      const options = typeof value === 'string' ? { encoding: value } : config(value);
      const encoding = oneOf(options.encoding ?? 'json', ['base64', 'base58', 'json']);
      const knowsVersions = (options.maxSupportedTransactionVersion ?? null) !== null;
      const maxVersion = knowsVersions ? unsigned(options.maxSupportedTransactionVersion) : -1;
      const entry = history.find(signature(key), confirmedHeight({ commitment: options.commitment }));
      if (!entry) return null;

      const { transaction, meta } = history.details(entry);
      const tx = readTransaction(Buffer.from(transaction, 'base64'));
      if (tx.version !== 'legacy' && tx.version > maxVersion) {
        throw new RpcError(
          Code.unsupportedTransactionVersion,
          `Transaction version (${tx.version}) is not supported by the requesting client. ` +
            `Please try the request again with the following configuration parameter: "maxSupportedTransactionVersion": ${tx.version}`,
        );
      }
      return {
        slot: slotAt(entry.height),
        blockTime: entry.blockTime,
        version: knowsVersions ? tx.version : undefined,
        transaction: encoding === 'json' ? asJSON(tx) : [encoding === 'base64' ? transaction : bs58.encode(tx.bytes), encoding],
        meta: { ...meta, status: statusOf(entry), rewards: [] },
      };
    },
  };
}
