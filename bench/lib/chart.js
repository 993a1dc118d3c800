import { figure } from './report.js';

const WIDTH = 760;
const LEFT = 250;
const ROW = 30;
const DECADES = [10, 100, 1000, 10_000, 100_000];

/** Horizontal bars on a logarithmic scale, as SVG. */
export function barChart(title, bars) {
  const x = (value) =>
    Math.round(LEFT + (Math.log10(value / DECADES[0]) / (DECADES.length - 1)) * (WIDTH - LEFT - 50));
  const bottom = 50 + bars.length * ROW;
  const grid = DECADES.map(
    (value) =>
      `<path d="M${x(value)} 44V${bottom}" stroke="#ddd"/><text x="${x(value)}" y="${bottom + 18}" text-anchor="middle">${figure(value)}</text>`,
  );
  const rows = bars.map(({ label, value, isOurs }, index) => {
    const y = 50 + index * ROW;
    return `<text x="${LEFT - 10}" y="${y + 15}" text-anchor="end">${label}</text>
<rect x="${LEFT}" y="${y}" width="${Math.max(1, x(value) - LEFT)}" height="20" fill="${isOurs ? '#0b7a63' : '#9aa3ad'}"/>
<text x="${x(value) + 6}" y="${y + 15}">${figure(value)}</text>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${bottom + 32}" font-family="sans-serif" font-size="13" fill="#222">
<rect width="100%" height="100%" fill="#fff"/><text x="16" y="26" font-weight="bold">${title}</text>
${[...grid, ...rows].join('\n')}
</svg>\n`;
}
