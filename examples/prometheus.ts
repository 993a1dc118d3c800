// npx tsx examples/prometheus.ts
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { metrics } from '@opentelemetry/api';
import { PrometheusExporter } from '@opentelemetry/exporter-prometheus';
import { MeterProvider } from '@opentelemetry/sdk-metrics';
import { calculator } from 'stepstream';
import { createReActAgent } from 'stepstream/agents';
import { traceRun } from 'stepstream/otel';
import { scriptedModel } from 'stepstream/testing';

const exporter = new PrometheusExporter({ preventServerStart: true });
metrics.setGlobalMeterProvider(new MeterProvider({ readers: [exporter] }));
const server = createServer((request, response) => exporter.getMetricsRequestHandler(request, response));
await once(server.listen(0, '127.0.0.1'), 'listening');

const model = scriptedModel(['Action: abacus(6 * 7)', 'Action: calculator(6 * 7)', 'Final Answer: 42']);
await createReActAgent({ model, tools: [calculator()], observers: [traceRun()] }).ask('What is 6 * 7?');

// What Prometheus would do.
const scrape = await fetch(`http://127.0.0.1:${(server.address() as AddressInfo).port}/metrics`);
console.log(await scrape.text());
server.close();
