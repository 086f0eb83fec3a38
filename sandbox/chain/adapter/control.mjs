// The methods by which the Go process that started the chain steers it. No fault touches them.
import { describe, invalidParams } from './errors.mjs';
import { flag, unsigned } from './params.mjs';
import { decodeTransaction } from './rpc-send.mjs';

/**
 * @param {import('./cluster.mjs').Cluster} cluster
 * @param {import('./faults.mjs').Faults} faults
 * @returns {import('./params.mjs').Methods}
 */
export function controlMethods(cluster, faults) {
  return {
    blockhash: () => cluster.blockhashAt(cluster.height),
    advance: ([blocks]) => cluster.advance(unsigned(blocks)),
    setFaults: ([plan]) => faults.set(/** @type {import('./faults.mjs').Plan} */ (plan)),
    injected: () => faults.injected,

    hold([held]) {
      cluster.held = flag(held);
    },

    async land([encoded]) {
      const err = await cluster.landForFaucet(decodeTransaction(encoded, 'base64'));
      if (err) throw invalidParams(describe(err));
    },
  };
}
