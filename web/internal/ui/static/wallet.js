// Signs in with any wallet that follows the Wallet Standard.
'use strict';

/**
 * @typedef {{address: string}} Account
 * @typedef {{name: string, features: {
 *   'standard:connect': {connect(): Promise<{accounts: Account[]}>},
 *   'solana:signMessage'?: {signMessage(asked: {account: Account, message: Uint8Array}): Promise<{signature: Uint8Array}[]>},
 * }}} Wallet
 */

const wallets = /** @type {HTMLElement} */ (document.getElementById('wallets'));
const walletStatus = /** @type {HTMLElement} */ (document.getElementById('wallet-status'));
const signInForm = /** @type {HTMLFormElement} */ (wallets.closest('form'));

/** @param {Wallet} wallet */
async function signIn(wallet) {
  const { accounts: [account] } = await wallet.features['standard:connect'].connect();
  const text = (wallets.dataset.message ?? '').replace(wallets.dataset.mark ?? '', account.address);
  const [signed] = await wallet.features['solana:signMessage']?.signMessage({ account, message: new TextEncoder().encode(text) }) ?? [];
  signInForm.wallet.value = account.address;
  signInForm.signature.value = btoa(String.fromCharCode(...signed.signature));
  signInForm.requestSubmit();
}

const registry = {
  /** @param {Wallet[]} found */
  register(...found) {
    for (const wallet of found.filter(({ features }) => features['solana:signMessage'])) {
      const button = Object.assign(document.createElement('button'), { type: 'button', className: 'primary', textContent: wallet.name });
      button.addEventListener('click', () => signIn(wallet).catch((error) => {
        walletStatus.textContent = `${wallet.name} did not sign: ${error.message}`;
      }));
      wallets.append(button);
      walletStatus.textContent = 'Choose the wallet to sign with.';
    }
    return () => {};
  },
};

window.addEventListener('wallet-standard:register-wallet', (event) => /** @type {CustomEvent} */ (event).detail(registry));
window.dispatchEvent(new CustomEvent('wallet-standard:app-ready', { detail: registry }));
