// Started by package chain, which passes the settings in the environment and a listening
// socket as descriptor 3.
import { Cluster } from './cluster.mjs';
import { controlMethods } from './control.mjs';
import { Faults } from './faults.mjs';
import { historyMethods } from './rpc-history.mjs';
import { sendMethods } from './rpc-send.mjs';
import { stateMethods } from './rpc-state.mjs';
import { newServer } from './server.mjs';

/** @type {import('./cluster.mjs').Settings & {controlPath: string}} */
const settings = JSON.parse(process.env.WAYFARE_CHAIN_SETTINGS ?? '');
const cluster = new Cluster(settings);
const faults = new Faults();

newServer({
  methods: { ...stateMethods(cluster), ...historyMethods(cluster), ...sendMethods(cluster, faults) },
  control: controlMethods(cluster, faults),
  controlPath: settings.controlPath,
  faults,
}).listen({ fd: 3, backlog: 4096 });
