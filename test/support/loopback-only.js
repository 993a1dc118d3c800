// Every test project loads this, so that a client with no `baseUrl` cannot reach a provider.
import { BlockList, isIP, Socket } from 'node:net';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

export function isLoopback(host) {
  return isIP(host) ? LOOPBACK.check(host, `ipv${isIP(host)}`) : host === 'localhost';
}

/** `connect` takes options, a port and a host, or a path. Node's own modules pass those in an array. */
function hostOf(args) {
  const [first, second] = args.flat();
  if (typeof first === 'object') return first.path ? 'localhost' : first.host || 'localhost';
  return typeof second === 'string' ? second : 'localhost';
}

const connect = Reflect.get(Socket.prototype, 'connect');
Socket.prototype.connect = function (...args) {
  const host = hostOf(args);
  if (!isLoopback(host)) throw new Error(`A test may connect only to loopback, and not to ${host}`);
  return connect.apply(this, args);
};

// The Node processes that a test starts are held to the same rule.
const preload = `--import=${import.meta.url}`;
const { NODE_OPTIONS = '' } = process.env;
if (!NODE_OPTIONS.includes(preload)) process.env.NODE_OPTIONS = `${NODE_OPTIONS} ${preload}`;
