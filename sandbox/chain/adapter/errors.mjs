// Errors in the shapes that a Solana node gives them.

/** @typedef {string | Record<string, unknown>} TransactionError */

export const Code = Object.freeze({
  parseError: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  preflightFailure: -32002,
  signatureVerificationFailure: -32003,
  unsupportedTransactionVersion: -32015,
  minContextSlotNotReached: -32016,
  filterTransactionNotFound: -32020,
});

export class RpcError extends Error {
  /**
   * @param {number} code
   * @param {string} message
   * @param {unknown} [data]
   */
  constructor(code, message, data) {
    super(message);
    this.code = code;
    this.data = data;
  }
}

/** @param {string} message */
export function invalidParams(message) {
  return new RpcError(Code.invalidParams, message);
}

/**
 * LiteSVM gives most errors as bare numbers, and their names only in its debug text.
 * @param {string} failure the text of a FailedTransactionMetadata
 * @returns {TransactionError}
 */
export function transactionError(failure) {
  const text = failure.slice(failure.indexOf('err: ') + 'err: '.length, failure.indexOf(', meta: '));
  const instruction = /^InstructionError\((\d+), (\w+)(?:\((\d+)\))?/.exec(text);
  if (instruction) {
    const [, index, name, code] = instruction;
    return { InstructionError: [Number(index), code ? { [name]: Number(code) } : name] };
  }
  const ofAccount = /^(\w+) \{ account_index: (\d+) \}$/.exec(text);
  if (ofAccount) return { [ofAccount[1]]: { account_index: Number(ofAccount[2]) } };
  const ofIndex = /^(\w+)\((\d+)\)$/.exec(text);
  return ofIndex ? { [ofIndex[1]]: Number(ofIndex[2]) } : text;
}

/** @param {string} failure the text of a FailedTransactionMetadata, which ends with the fee */
export function feeOf(failure) {
  return BigInt(/, fee: (\d+), loaded_accounts_data_size: \d+[ })]*$/.exec(failure)?.[1] ?? 0);
}

/** The wordings that clients are known to match on. */
const WORDINGS = new Map([
  ['AccountLoadedTwice', 'Account loaded twice'],
  ['AccountNotFound', 'Attempt to debit an account but found no record of a prior credit.'],
  ['AddressLookupTableNotFound', "Transaction loads an address table account that doesn't exist"],
  ['AlreadyProcessed', 'This transaction has already been processed'],
  ['BlockhashNotFound', 'Blockhash not found'],
  ['InsufficientFundsForFee', 'Insufficient funds for fee'],
  ['InvalidAccountData', 'invalid account data for instruction'],
  ['SanitizeFailure', 'Transaction failed to sanitize accounts offsets correctly'],
]);

/**
 * @param {TransactionError} err
 * @returns {string}
 */
export function describe(err) {
  if (typeof err === 'string') return WORDINGS.get(err) ?? err;
  if (Array.isArray(err.InstructionError)) {
    return `Error processing Instruction ${err.InstructionError[0]}: ${describe(err.InstructionError[1])}`;
  }
  if (typeof err.Custom === 'number') return `custom program error: 0x${err.Custom.toString(16)}`;
  return JSON.stringify(err);
}
