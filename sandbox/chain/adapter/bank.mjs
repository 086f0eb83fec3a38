// The accounts at the tip of the chain, and the programs that change them. Blockhashes and
// duplicates are the cluster's concern, so LiteSVM's own checks of them are off.
import bs58 from 'bs58';
// The package's main module wraps this one for @solana/kit, whose codecs cost more per
// transaction than running it does.
import native from 'litesvm/dist/internal.js';
import { slotAt } from './blocks.mjs';
import { feeOf, transactionError } from './errors.mjs';
import { holdingOf, isTokenProgram } from './token.mjs';

/**
 * @typedef {import('./wire.mjs').Transaction} Transaction
 * @typedef {import('litesvm/dist/internal.js').TransactionMetadata} Metadata
 * @typedef {import('litesvm/dist/internal.js').FailedTransactionMetadata} Failure
 * @typedef {{lamports: bigint, owner: string, data: Buffer, executable: boolean}} Account
 * @typedef {ReturnType<typeof outcomeOf>} Outcome
 * @typedef {NonNullable<ReturnType<Bank['execute']>>} Execution
 */

export const SYSTEM_PROGRAM = '11111111111111111111111111111111';
export const RENT_EXEMPT_EPOCH = 2n ** 64n - 1n;
export const SLOTS_PER_EPOCH = 432_000;
const LOOKUP_TABLE_PROGRAM = 'AddressLookupTab1e1111111111111111111111111';
const LOOKUP_TABLE_HEADER_BYTES = 56;
const SLOT_HASHES_KEPT = 512;
/** A cluster records a transaction that fails in these ways and takes its fee. LiteSVM drops it. */
const LOAD_FAILURES = ['InvalidProgramForExecution', 'MaxLoadedAccountsDataSizeExceeded', 'ProgramAccountNotFound'];

/**
 * @param {import('litesvm/dist/internal.js').Account | null} account
 * @returns {Account | null}
 */
function fromNative(account) {
  if (!account || account.lamports() === 0n) return null;
  return { lamports: account.lamports(), owner: bs58.encode(account.owner()), data: Buffer.from(account.data()), executable: account.executable() };
}

/**
 * @param {Account | null} a
 * @param {Account | null} b
 */
function same(a, b) {
  return a && b ? a.lamports === b.lamports && a.owner === b.owner && a.executable === b.executable && a.data.equals(b.data) : a === b;
}

/** @param {Metadata | Failure} result */
function outcomeOf(result) {
  const failed = result instanceof native.FailedTransactionMetadata;
  const meta = failed ? result.meta() : result;
  const returned = meta.returnData();
  const data = Buffer.from(returned.data());
  return {
    err: failed ? transactionError(result.toString()) : null,
    logs: meta.logs(),
    unitsConsumed: Number(meta.computeUnitsConsumed()),
    returnData: data.length > 0 ? { programId: bs58.encode(returned.programId()), data: [data.toString('base64'), 'base64'] } : null,
    innerInstructions: meta
      .innerInstructions()
      .map((calls, index) => ({ index, instructions: calls.map(innerInstructionOf) }))
      .filter(({ instructions }) => instructions.length > 0),
  };
}

/** @param {import('litesvm/dist/internal.js').InnerInstruction} call */
function innerInstructionOf(call) {
  const instruction = call.instruction();
  return {
    programIdIndex: instruction.programIdIndex(),
    accounts: [...instruction.accounts()],
    data: bs58.encode(instruction.data()),
    stackHeight: call.stackHeight(),
  };
}

export class Bank {
  #svm = new native.LiteSvm();
  #height = 0;

  constructor() {
    this.#svm.setBlockhashCheck(false);
    this.#svm.setTransactionHistory(0n);
    this.#svm.withNativeMints();
  }

  /** @param {string} address */
  get(address) {
    return fromNative(this.#svm.getAccount(bs58.decode(address)));
  }

  /**
   * @param {string} address
   * @param {Account | null} account
   */
  set(address, account) {
    const { lamports, data, owner, executable } = account ?? { lamports: 0n, data: Buffer.alloc(0), owner: SYSTEM_PROGRAM, executable: false };
    this.#svm.setAccount(bs58.decode(address), new native.Account(lamports, data, bs58.decode(owner), executable, RENT_EXEMPT_EPOCH));
  }

  /** @param {number} dataBytes */
  rentExemptMinimum(dataBytes) {
    return this.#svm.minimumBalanceForRentExemption(BigInt(dataBytes));
  }

  /**
   * @param {number} height
   * @param {number} unixTime
   */
  setClock(height, unixTime) {
    this.#height = height;
    const slot = BigInt(slotAt(height));
    const epoch = slot / BigInt(SLOTS_PER_EPOCH);
    this.#svm.setClock(new native.Clock(slot, 0n, epoch, epoch + 1n, BigInt(unixTime)));
  }

  /**
   * Every address that tx loads, in the order that its indexes count them.
   * @param {Transaction} tx
   */
  addressesOf(tx) {
    const load = (/** @type {'writableIndexes' | 'readonlyIndexes'} */ kind) =>
      (tx.lookups ?? []).flatMap((lookup) => {
        const table = this.get(lookup.accountKey)?.data.subarray(LOOKUP_TABLE_HEADER_BYTES) ?? Buffer.alloc(0);
        // LiteSVM refuses an index that the table lacks, so it is only skipped here.
        return lookup[kind].filter((i) => (i + 1) * 32 <= table.length).map((i) => bs58.encode(table.subarray(i * 32, (i + 1) * 32)));
      });
    const loaded = { writable: load('writableIndexes'), readonly: load('readonlyIndexes') };
    return { loaded, addresses: [...tx.accountKeys, ...loaded.writable, ...loaded.readonly] };
  }

  /**
   * Runs tx and keeps nothing.
   * @param {Transaction} tx
   * @param {boolean} verifySignatures
   * @param {Map<string, Account | null>} earlier accounts to use in place of the current ones
   */
  simulate(tx, verifySignatures, earlier) {
    const current = [...earlier.keys()].map((address) => ({ address, account: this.get(address) }));
    for (const [address, account] of earlier) this.set(address, account);
    this.#prepare(tx, verifySignatures);
    const result = this.#svm.simulateVersionedTransaction(tx.bytes);
    for (const { address, account } of current) this.set(address, account);

    const failed = result instanceof native.FailedTransactionMetadata;
    const accountsAfter = () => new Map(failed ? [] : result.postAccounts().map((post) => [bs58.encode(post.address), fromNative(post.account())]));
    return { ...outcomeOf(failed ? result : result.meta()), accountsAfter };
  }

  /**
   * Runs a transaction whose signatures were verified. It returns null if no fee could be
   * charged, since no block includes such a transaction.
   * @param {Transaction} tx
   */
  execute(tx) {
    const { addresses, loaded } = this.addressesOf(tx);
    const programs = new Set(tx.instructions.map(({ programIdIndex }) => programIdIndex));
    const before = addresses.map((address, i) => (programs.has(i) ? this.#balanceOnly(address) : this.get(address)));
    const preTokenBalances = this.#tokenBalances(addresses, before);

    this.#prepare(tx, false);
    const result = this.#svm.sendVersionedTransaction(tx.bytes);
    const outcome = outcomeOf(result);
    if (LOAD_FAILURES.includes(String(outcome.err))) this.#chargeFeeOnly(addresses[0], before[0], feeOf(result.toString()));

    const after = addresses.map((address, i) => (programs.has(i) ? before[i] : this.get(address)));
    const preBalances = before.map((account) => account?.lamports ?? 0n);
    const postBalances = after.map((account) => account?.lamports ?? 0n);
    // Programs only move lamports, so what is missing is the fee.
    const fee = preBalances.reduce((sum, lamports, i) => sum + lamports - postBalances[i], 0n);
    if (fee === 0n) return null;
    return {
      addresses,
      changed: new Map(addresses.flatMap((address, i) => (same(before[i], after[i]) ? [] : [[address, after[i]]]))),
      meta: {
        err: outcome.err,
        fee,
        preBalances,
        postBalances,
        preTokenBalances,
        postTokenBalances: this.#tokenBalances(addresses, after),
        innerInstructions: outcome.innerInstructions,
        logMessages: outcome.logs,
        loadedAddresses: loaded,
        returnData: outcome.returnData ?? undefined,
        computeUnitsConsumed: outcome.unitsConsumed,
      },
    };
  }

  /**
   * @param {string} address
   * @param {Account | null} payer as it was before the transaction
   * @param {bigint} fee
   */
  #chargeFeeOnly(address, payer, fee) {
    if (payer?.owner !== SYSTEM_PROGRAM) return;
    const lamports = payer.lamports - fee;
    if (lamports === 0n || lamports >= this.rentExemptMinimum(payer.data.length)) this.set(address, { ...payer, lamports });
  }

  /**
   * An invoked program cannot change, and its code is too large to copy for each transaction.
   * @param {string} address
   * @returns {Account}
   */
  #balanceOnly(address) {
    return { lamports: this.#svm.getBalance(bs58.decode(address)) ?? 0n, owner: SYSTEM_PROGRAM, data: Buffer.alloc(0), executable: true };
  }

  /**
   * @param {string[]} addresses
   * @param {(Account | null)[]} accounts
   */
  #tokenBalances(addresses, accounts) {
    if (!addresses.some(isTokenProgram)) return [];
    const load = (/** @type {string} */ mint) => accounts[addresses.indexOf(mint)] ?? this.get(mint);
    return accounts.flatMap((account, accountIndex) => {
      const holding = holdingOf(account, load);
      return holding ? [{ accountIndex, ...holding }] : [];
    });
  }

  /**
   * @param {Transaction} tx
   * @param {boolean} verifySignatures
   */
  #prepare(tx, verifySignatures) {
    this.#svm.setSigverify(verifySignatures);
    // Recent slots matter only to lookup tables, and are too many to write for every block.
    if (!tx.accountKeys.includes(LOOKUP_TABLE_PROGRAM)) return;
    this.#svm.setSlotHashes(Array.from({ length: SLOT_HASHES_KEPT }, (_, age) => ({ slot: BigInt(slotAt(this.#height - 1 - age)), hash: SYSTEM_PROGRAM })));
  }
}
