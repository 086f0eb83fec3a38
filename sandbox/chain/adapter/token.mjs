// The parts of the token programs' account layouts that a node reads.
import bs58 from 'bs58';

/** @typedef {import('./bank.mjs').Account} Account */

const TOKEN_PROGRAM = 'TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA';
const TOKEN_2022_PROGRAM = 'TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb';
const MINT_BYTES = 82;
const MINT_DECIMALS_OFFSET = 44;
const HOLDING_BYTES = 165;
const HOLDING_STATE_OFFSET = 108;
/** Token-2022 tags an account that has extensions with its kind. */
const EXTENDED_HOLDING = 2;

/** @param {string} address */
export function isTokenProgram(address) {
  return address === TOKEN_PROGRAM || address === TOKEN_2022_PROGRAM;
}

/**
 * An initialized mint with no supply, which authority can mint and freeze.
 * @param {string} authority
 * @param {number} decimals
 */
export function newMint(authority, decimals) {
  const someAuthority = Buffer.concat([Buffer.from([1, 0, 0, 0]), bs58.decode(authority)]);
  const data = Buffer.concat([someAuthority, Buffer.alloc(8), Buffer.from([decimals, 1]), someAuthority], MINT_BYTES);
  return { owner: TOKEN_PROGRAM, data };
}

/**
 * What a token account holds, or null for any other account.
 * @param {Account | null} account
 * @param {(address: string) => Account | null} load
 */
export function holdingOf(account, load) {
  if (!account || !isTokenProgram(account.owner)) return null;
  const { data } = account;
  const extended = account.owner === TOKEN_2022_PROGRAM && data[HOLDING_BYTES] === EXTENDED_HOLDING;
  if ((data.length !== HOLDING_BYTES && !extended) || data[HOLDING_STATE_OFFSET] === 0) return null;

  const mint = bs58.encode(data.subarray(0, 32));
  const decimals = load(mint)?.data[MINT_DECIMALS_OFFSET];
  if (decimals === undefined) return null;
  const amount = data.readBigUInt64LE(64);
  const unit = 10n ** BigInt(decimals);
  const uiAmountString = `${amount / unit}.${String(amount % unit).padStart(decimals, '0')}`.replace(/\.?0*$/, '');
  return {
    mint,
    owner: bs58.encode(data.subarray(32, 64)),
    programId: account.owner,
    uiTokenAmount: { amount: String(amount), decimals, uiAmount: Number(uiAmountString), uiAmountString },
  };
}
