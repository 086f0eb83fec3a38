// The methods that read accounts and the state of the cluster.
import bs58 from 'bs58';
import { RENT_EXEMPT_EPOCH, SLOTS_PER_EPOCH } from './bank.mjs';
import { BLOCKHASH_LIFETIME_BLOCKS, slotAt } from './blocks.mjs';
import { Code, RpcError, invalidParams } from './errors.mjs';
import { API_VERSION, address, config, heightFor, list, oneOf, unsigned, withContext } from './params.mjs';
import { holdingOf } from './token.mjs';

const DEVNET_GENESIS_HASH = 'EtWTRABZaYq6iMfeYKouRu166VU2xqa1wcaWoxPkrZBG';
const MAX_ACCOUNTS = 100;
const MAX_ACCOUNT_BYTES = 10 << 20;
const MAX_BASE58_BYTES = 128;

/**
 * @param {import('./params.mjs').Config} options
 * @param {'binary' | 'base64'} defaultEncoding
 */
export function accountEncoder(options, defaultEncoding) {
  const encoding = oneOf(options.encoding ?? defaultEncoding, ['base64', 'base58', 'binary']);
  const slice = options.dataSlice ? config(options.dataSlice) : { offset: 0, length: MAX_ACCOUNT_BYTES };
  const start = unsigned(slice.offset);
  const end = start + unsigned(slice.length);

  const encode = (/** @type {Buffer} */ data) => {
    if (encoding === 'base64') return [data.toString('base64'), encoding];
    if (data.length > MAX_BASE58_BYTES) {
      throw new RpcError(Code.invalidRequest, `Encoded binary (base 58) data should be less than ${MAX_BASE58_BYTES} bytes, please use Base64 encoding.`);
    }
    return encoding === 'binary' ? bs58.encode(data) : [bs58.encode(data), encoding];
  };
  return (/** @type {import('./bank.mjs').Account | null} */ account) =>
    account && { ...account, data: encode(account.data.subarray(start, end)), rentEpoch: RENT_EXEMPT_EPOCH, space: account.data.length };
}

/**
 * @param {import('./cluster.mjs').Cluster} cluster
 * @returns {import('./params.mjs').Methods}
 */
export function stateMethods(cluster) {
  const heightIn = (/** @type {unknown} */ options) => heightFor(cluster, config(options));
  return {
    getAccountInfo([key, options]) {
      const height = heightIn(options);
      return withContext(height, accountEncoder(config(options), 'binary')(cluster.accountAt(address(key), height)));
    },

    getMultipleAccounts([keys, options]) {
      const height = heightIn(options);
      const accounts = list(keys, MAX_ACCOUNTS).map((key) => cluster.accountAt(address(key), height));
      return withContext(height, accounts.map(accountEncoder(config(options), 'base64')));
    },

    getBalance([key, options]) {
      const height = heightIn(options);
      return withContext(height, cluster.accountAt(address(key), height)?.lamports ?? 0);
    },

    getTokenAccountBalance([key, options]) {
      // A node ignores minContextSlot here.
      const height = heightFor(cluster, { commitment: config(options).commitment });
      const account = cluster.accountAt(address(key), height);
      if (!account) throw invalidParams('Invalid param: could not find account');
      const holding = holdingOf(account, (mint) => cluster.accountAt(mint, height));
      if (!holding) throw invalidParams('Invalid param: not a Token account');
      return withContext(height, holding.uiTokenAmount);
    },

    getLatestBlockhash([options]) {
      const height = heightIn(options);
      return withContext(height, { blockhash: cluster.blockhashAt(height), lastValidBlockHeight: height + BLOCKHASH_LIFETIME_BLOCKS });
    },

    isBlockhashValid([blockhash, options]) {
      const height = heightIn(options);
      return withContext(height, cluster.isRecent(address(blockhash), height));
    },

    getEpochInfo([options]) {
      const height = heightIn(options);
      const slot = slotAt(height);
      return {
        absoluteSlot: slot,
        blockHeight: height,
        epoch: Math.floor(slot / SLOTS_PER_EPOCH),
        slotIndex: slot % SLOTS_PER_EPOCH,
        slotsInEpoch: SLOTS_PER_EPOCH,
        transactionCount: cluster.history.count(height),
      };
    },

    getMinimumBalanceForRentExemption([dataBytes]) {
      if (unsigned(dataBytes) > MAX_ACCOUNT_BYTES) throw new RpcError(Code.invalidRequest, 'Invalid request');
      return cluster.bank.rentExemptMinimum(unsigned(dataBytes));
    },

    getBlockHeight: ([options]) => heightIn(options),
    getSlot: ([options]) => slotAt(heightIn(options)),
    getFirstAvailableBlock: () => slotAt(0),
    getGenesisHash: () => DEVNET_GENESIS_HASH,
    getHealth: () => 'ok',
    getVersion: () => ({ 'solana-core': API_VERSION, 'feature-set': 0 }),
  };
}
