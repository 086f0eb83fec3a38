// JSON-RPC 2.0 over HTTP. Any error but an RpcError ends the process: the accounts in memory
// may then differ from the journal, and only a restart makes them agree.
import { createServer } from 'node:http';
import { Code, RpcError, invalidParams } from './errors.mjs';

/**
 * @typedef {import('node:http').ServerResponse} Response
 * @typedef {import('./params.mjs').Methods} Methods
 * @typedef {{jsonrpc?: unknown, id?: unknown, method?: unknown, params?: unknown} | null} Call
 * @typedef {{jsonrpc: '2.0', id: unknown, result?: unknown, error?: {code: number, message: string, data: unknown}}} Answer
 */

/** A node's default limit. */
const MAX_BODY_BYTES = 50 << 10;

const { rawJSON, isRawJSON } = /** @type {JSON & {rawJSON(text: string): unknown, isRawJSON(value: unknown): boolean}} */ (JSON);

/**
 * Lamports are 64-bit integers, and so are the ids that some clients choose.
 * @param {string} _
 * @param {unknown} value
 */
const writeBigInt = (_, value) => (typeof value === 'bigint' ? rawJSON(String(value)) : value);

/**
 * @param {string} key
 * @param {unknown} value
 * @param {{source?: string}} [context]
 */
const keepID = (key, value, context) => (key === 'id' && typeof value === 'number' && context?.source ? rawJSON(context.source) : value);

/**
 * @param {unknown} id
 * @param {RpcError} error
 * @returns {Answer}
 */
const failure = (id, { code, message, data }) => ({ jsonrpc: '2.0', error: { code, message, data }, id });

const invalidRequest = () => failure(null, new RpcError(Code.invalidRequest, 'Invalid request'));

/**
 * @param {Methods} methods
 * @param {Call} call
 * @returns {Promise<Answer>}
 */
async function answer(methods, call) {
  if (call?.jsonrpc !== '2.0' || typeof call.method !== 'string') return invalidRequest();
  if (typeof call.id === 'object' && call.id !== null && !isRawJSON(call.id)) return invalidRequest();
  try {
    if (!Object.hasOwn(methods, call.method)) throw new RpcError(Code.methodNotFound, 'Method not found');
    const params = call.params ?? [];
    if (!Array.isArray(params)) throw invalidParams('`params` should be an array');
    return { jsonrpc: '2.0', result: (await methods[call.method](params)) ?? null, id: call.id };
  } catch (error) {
    if (error instanceof RpcError) return failure(call.id, error);
    throw error;
  }
}

/**
 * @param {Response} response
 * @param {Answer | Answer[] | undefined} body
 */
function reply(response, body) {
  response.setHeader('content-type', 'application/json; charset=utf-8');
  response.end(JSON.stringify(body, writeBigInt));
}

/**
 * @param {Response} response
 * @param {number} status
 * @param {string} message
 */
function replyPlain(response, status, message) {
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(message);
}

/**
 * @param {Response} response
 * @param {429 | 503 | 'hang up'} how
 */
function failRead(response, how) {
  if (how === 'hang up') response.destroy();
  else if (how === 503) replyPlain(response, how, 'Service unavailable');
  else {
    response.statusCode = how;
    reply(response.setHeader('retry-after', '1'), failure(null, new RpcError(how, 'Too many requests')));
  }
}

/**
 * @param {Response} response
 * @param {string} body
 * @param {Methods} methods
 * @param {import('./faults.mjs').Faults} [faults]
 */
async function serveCalls(response, body, methods, faults) {
  /** @type {Call | Call[]} */
  let parsed;
  try {
    parsed = JSON.parse(body, keepID);
  } catch {
    return reply(response, failure(null, new RpcError(Code.parseError, 'Parse error')));
  }
  const calls = Array.isArray(parsed) ? parsed : [parsed];
  if (calls.length === 0) return reply(response, invalidRequest());

  const overLimit = faults?.overLimit(calls);
  if (overLimit) {
    response.statusCode = overLimit.status;
    return reply(response, failure(null, new RpcError(overLimit.code, overLimit.message)));
  }

  const sends = calls.map((call) => call?.method === 'sendTransaction');
  const readFailure = sends.includes(true) ? undefined : faults?.readFailure();
  if (readFailure) return failRead(response, readFailure);

  const answers = await Promise.all(calls.map((call) => answer(methods, call)));
  if (answers.some(({ error }, i) => sends[i] && !error) && faults?.strikes('lostAnswer')) return void response.destroy();
  // A call without an id is a notification, which gets no answer.
  const owed = answers.filter(({ id }) => id !== undefined);
  reply(response, Array.isArray(parsed) && owed.length > 0 ? owed : owed[0]);
}

/**
 * @param {{methods: Methods, control: Methods, controlPath: string, faults: import('./faults.mjs').Faults}} routes
 */
export function newServer({ methods, control, controlPath, faults }) {
  // Idle connections stay open: closing one as a client reuses it would be a fault that nobody asked for.
  return createServer({ keepAliveTimeout: 0 }, (request, response) => {
    if (request.method === 'GET' && request.url === '/health') return replyPlain(response, 200, 'ok');
    if (request.method !== 'POST') return replyPlain(response, 405, 'This is a Solana JSON-RPC endpoint: use POST.');
    if (!/^application\/json\b/i.test(request.headers['content-type'] ?? '')) return replyPlain(response, 415, 'Content-Type must be application/json.');

    /** @type {Buffer[]} */
    const chunks = [];
    let size = 0;
    request.on('data', (/** @type {Buffer} */ chunk) => {
      size += chunk.length;
      if (size <= MAX_BODY_BYTES) chunks.push(chunk);
      else if (!response.headersSent) replyPlain(response, 413, `A request may have ${MAX_BODY_BYTES} bytes.`);
    });
    request.on('end', () => {
      if (size > MAX_BODY_BYTES) return;
      const body = Buffer.concat(chunks).toString();
      void (request.url === controlPath ? serveCalls(response, body, control) : serveCalls(response, body, methods, faults));
    });
  });
}
