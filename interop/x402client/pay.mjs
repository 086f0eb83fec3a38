// Sends one POST through the official x402 client, which pays if it is asked to.
// It reads an Order as JSON on standard input, and prints the answer as JSON.
import { json } from 'node:stream/consumers';

import { createKeyPairSignerFromBytes, getBase58Encoder } from '@solana/kit';
import { wrapFetchWithSIWx } from '@x402/extensions/sign-in-with-x';
import { decodePaymentResponseHeader, wrapFetchWithPayment, x402Client } from '@x402/fetch';
import { ExactSvmScheme } from '@x402/svm/exact/client';

/** @typedef {{url: string, body: string, rpcUrl: string, privateKey: string, signIn: boolean}} Order */

const order = /** @type {Order} */ (await json(process.stdin));
if (!order.rpcUrl) {
  throw new Error('rpcUrl is missing, and the client would use a public cluster instead');
}

const wallet = await createKeyPairSignerFromBytes(getBase58Encoder().encode(order.privateKey));
const payer = new x402Client();
payer.register('solana:*', new ExactSvmScheme(wallet, { rpcUrl: order.rpcUrl }));

// The extension signs with kit's signers, though its types leave them out.
const signer = /** @type {Parameters<typeof wrapFetchWithSIWx>[1]} */ (/** @type {unknown} */ (wallet));
const send = order.signIn ? wrapFetchWithSIWx(fetch, signer) : fetch;
const answer = await wrapFetchWithPayment(send, payer)(order.url, {
  method: 'POST',
  headers: { 'Content-Type': 'application/json' },
  body: order.body,
});
const receipt = answer.headers.get('Payment-Response');
console.log(JSON.stringify({
  status: answer.status,
  body: await answer.text(),
  receipt: receipt === null ? null : decodePaymentResponseHeader(receipt),
}));
