import { readFileSync } from 'node:fs';

const AsyncFunction = (async () => {}).constructor;

/** Runs the `js` example that holds `phrase`, with the names that it takes for granted. Gives the value of `result`. */
export async function runExample(page, phrase, given, result) {
  const examples = [...readFileSync(`docs/${page}.md`, 'utf8').matchAll(/```js\n([^]*?)```/g)].map(
    ([, code]) => code,
  );
  const code = examples.find((example) => example.includes(phrase));
  const body = code.replace(/^import (\{.*\}) from ('.*');/gm, 'const $1 = await load($2);');
  const names = { load: (name) => import(name), console: { log() {} }, ...given };
  return new AsyncFunction(...Object.keys(names), `${body}\nreturn ${result};`)(...Object.values(names));
}
