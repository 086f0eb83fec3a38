// The methods that take a transaction.
import bs58 from 'bs58';
import { BLOCKHASH_LIFETIME_BLOCKS } from './blocks.mjs';
import { Code, RpcError, describe, invalidParams } from './errors.mjs';
import { address, config, flag, heightFor, list, oneOf, text, withContext } from './params.mjs';
import { accountEncoder } from './rpc-state.mjs';
import { MAX_BYTES_V1, readTransaction } from './wire.mjs';

/**
 * @typedef {import('./cluster.mjs').Cluster} Cluster
 * @typedef {import('./wire.mjs').Transaction} Transaction
 * @typedef {ReturnType<Cluster['simulate']>} Simulation
 */

/** A node's simulation refuses a blockhash that would expire on the way to the leader. */
const SIMULATION_MAX_AGE = BLOCKHASH_LIFETIME_BLOCKS - 6;

/** What makes a transaction invalid as a parameter, before any attempt to run it. */
const MALFORMED = /^(SanitizeFailure|AccountLoadedTwice|TooManyAccountLocks|AddressLookupTableNotFound|InvalidAddressLookupTable\w+)$/;

/**
 * @param {unknown} value
 * @param {unknown} encoding
 */
export function decodeTransaction(value, encoding) {
  const encoded = text(value);
  const name = oneOf(encoding ?? 'base58', ['base58', 'base64']);
  if (encoded.length > 1.4 * MAX_BYTES_V1) throw invalidParams(`${name} encoded transaction too large: ${encoded.length} bytes`);
  const bytes = name === 'base64' ? Buffer.from(encoded, 'base64') : Buffer.from(bs58.decodeUnsafe(encoded) ?? []);
  if (name === 'base64' ? bytes.toString('base64') !== encoded : bytes.length === 0) throw invalidParams(`invalid ${name} encoding`);
  try {
    return readTransaction(bytes);
  } catch (error) {
    throw invalidParams(`failed to deserialize transaction: ${/** @type {Error} */ (error).message}`);
  }
}

/**
 * @param {string} err
 * @returns {Simulation}
 */
function refusal(err) {
  return { err, logs: [], unitsConsumed: 0, returnData: null, innerInstructions: [], accountsAfter: () => new Map() };
}

/** @param {Simulation} simulation */
function report({ err, logs, unitsConsumed, returnData }) {
  return { err, logs, unitsConsumed, returnData, accounts: null, innerInstructions: null, replacementBlockhash: null };
}

/**
 * A simulation names the accounts of inner instructions, where history gives their indexes.
 * @param {Simulation} simulation
 * @param {string[]} addresses
 */
function namedInnerInstructions({ innerInstructions }, addresses) {
  return innerInstructions.map(({ index, instructions }) => ({
    index,
    instructions: instructions.map(({ programIdIndex, accounts, ...rest }) => ({
      programId: addresses[programIdIndex],
      accounts: accounts.map((i) => addresses[i]),
      ...rest,
    })),
  }));
}

const badSignature = () => new RpcError(Code.signatureVerificationFailure, 'Transaction signature verification failure');

/**
 * @param {Cluster} cluster
 * @param {import('./faults.mjs').Faults} faults
 * @returns {import('./params.mjs').Methods}
 */
export function sendMethods(cluster, faults) {
  /**
   * Reports what is wrong in the order in which a node checks it.
   * @param {Transaction} tx
   * @param {number} height
   * @param {{verifySignatures: boolean, replaceBlockhash?: boolean}} how
   */
  function simulate(tx, height, { verifySignatures, replaceBlockhash }) {
    const simulation = cluster.simulate(tx, height, verifySignatures);
    const { err } = simulation;
    if (typeof err === 'string' && MALFORMED.test(err)) throw invalidParams(`invalid transaction: ${describe(err)}`);
    if (err === 'SignatureFailure' || replaceBlockhash) return simulation;
    if (!cluster.isRecent(tx.blockhash, height, SIMULATION_MAX_AGE)) return refusal('BlockhashNotFound');
    return cluster.history.processedBy(tx, height) ? refusal('AlreadyProcessed') : simulation;
  }

  /**
   * @param {Simulation} simulation
   * @param {import('./params.mjs').Config} wanted
   * @param {number} max
   * @param {number} height
   */
  function accountsAfter(simulation, wanted, max, height) {
    const encode = accountEncoder({ encoding: oneOf(wanted.encoding ?? 'base64', ['base64']) }, 'base64');
    const after = simulation.accountsAfter();
    return list(wanted.addresses, max)
      .map(address)
      .map((key) => (simulation.err ? null : encode(after.has(key) ? (after.get(key) ?? null) : cluster.accountAt(key, height))));
  }

  return {
    simulateTransaction([encoded, value]) {
      const options = config(value);
      const tx = decodeTransaction(encoded, options.encoding);
      const height = heightFor(cluster, options);
      const how = { verifySignatures: flag(options.sigVerify), replaceBlockhash: flag(options.replaceRecentBlockhash) };
      if (how.verifySignatures && how.replaceBlockhash) throw invalidParams('sigVerify may not be used with replaceRecentBlockhash');

      const simulation = simulate(tx, height, how);
      if (simulation.err === 'SignatureFailure') throw badSignature();
      const { addresses } = cluster.bank.addressesOf(tx);
      return withContext(height, {
        ...report(simulation),
        accounts: options.accounts ? accountsAfter(simulation, config(options.accounts), addresses.length, height) : null,
        innerInstructions: flag(options.innerInstructions) ? namedInnerInstructions(simulation, addresses) : null,
        replacementBlockhash: how.replaceBlockhash ? { blockhash: cluster.blockhashAt(height), lastValidBlockHeight: height + BLOCKHASH_LIFETIME_BLOCKS } : null,
      });
    },

    sendTransaction([encoded, value]) {
      const options = config(value);
      const tx = decodeTransaction(encoded, options.encoding);
      const skipPreflight = flag(options.skipPreflight);
      const height = heightFor(cluster, { commitment: skipPreflight ? 'processed' : options.preflightCommitment, minContextSlot: options.minContextSlot });

      const simulation = simulate(tx, height, { verifySignatures: true });
      const forged = simulation.err === 'SignatureFailure';
      if (!skipPreflight && forged) throw badSignature();
      if (!skipPreflight && simulation.err) {
        throw new RpcError(Code.preflightFailure, `Transaction simulation failed: ${describe(simulation.err)}`, report(simulation));
      }
      // Without preflight, a node acknowledges even what can never land.
      if (!forged && !faults.strikes('droppedSend')) cluster.accept(tx, faults.lateBlocks());
      return tx.signatures[0];
    },
  };
}
