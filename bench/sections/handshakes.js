import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inFreshProcess } from '../lib/measure.js';
import { table } from '../lib/report.js';

const folder = mkdtempSync(join(tmpdir(), 'stepstream-tls-'));
const [key, certificate] = [join(folder, 'key.pem'), join(folder, 'certificate.pem')];
try {
  const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=bench -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', certificate], { stdio: 'ignore' });
  // Node reads this only as it starts.
  process.env.NODE_EXTRA_CA_CERTS = certificate;
  table('Five steps with slow tools, over TLS', inFreshProcess('handshakes', [key, certificate]));
} finally {
  rmSync(folder, { recursive: true });
}
