const SOURCE = `import { readFile } from "node:fs/promises";

/** Reads a timetable, and gives the trains that leave after "from". */
export async function departures(path, from = "06:00") {
  const lines = (await readFile(path, "utf8")).split(/\\r?\\n/);
  const trains = [];
  for (let i = 0; i < lines.length; i++) {
    const [time, name, ...stops] = lines[i].split("\\t");
    if (!time || time < from) continue;
    trains.push({ time, name: name.replace(/\\s+/g, ' '), stops });
  }
  return trains.map((train) => \`<li class="train">\${train.time}: \${train.name}</li>\`);
}

`;

const MARKDOWN = `## Reading the timetable

Call \`departures()\` with the file's path. It gives **one item** for each train, as [the guide](https://example.org/guide) says:

1. Lines with no time are *skipped*.
2. The "from" argument is compared as text, so write \`06:00\` and not \`6:00\`.

\`\`\`js
const items = await departures("winter.tsv");
if (items.length < 1) console.log({ items });
\`\`\`

| Train | Leaves |
| ----- | ------ |
| ICE 5 | 06:12  |

`;

const repeated = (text, length) => text.repeat(Math.ceil(length / text.length)).trim();

/** What models now write most, at about this length. */
export const sourceFile = (length) => repeated(SOURCE, length);
export const markdown = (length) => repeated(MARKDOWN, length);
