// Calls tools through the official MCP client, which holds each answer to its tool's output schema.
// Its argument is a Setup as JSON. It reads one call a line, and prints one result a line.
import { createInterface } from 'node:readline';

import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

/** @typedef {{url: string, token: string, sessionless: boolean}} Setup With no url, it starts `wayfare mcp`. */

const setup = /** @type {Setup} */ (JSON.parse(process.argv[2]));
const client = new Client({ name: 'interop', version: '1' }, {
  capabilities: { elicitation: { form: {} } },
  versionNegotiation: { mode: setup.sessionless ? { pin: '2026-07-28' } : 'legacy' },
});

/** @type {string[]} */
const questions = [];
client.setRequestHandler('elicitation/create', (request) => {
  questions.push(request.params.message);
  return { action: 'accept', content: { approve: true } };
});

await client.connect(setup.url
  ? new StreamableHTTPClientTransport(new URL(setup.url), { requestInit: { headers: { Authorization: `Bearer ${setup.token}` } } })
  : new StdioClientTransport({ command: 'wayfare', args: ['mcp'], env: /** @type {Record<string, string>} */ (process.env) }));
await client.listTools();

for await (const line of createInterface({ input: process.stdin })) {
  const result = await client.callTool(JSON.parse(line), { timeout: 300_000 });
  console.log(JSON.stringify({ ...result, questions: questions.splice(0) }));
}
await client.close();
