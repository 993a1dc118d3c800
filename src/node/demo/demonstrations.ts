export interface ScriptedCall {
  /** Its step in a plan, and the thought before it. */
  purpose: string;
  tool: string;
  /** From the results of the calls before it. */
  input(results: string[]): string;
}

/** All that the scripted model can do for one question. Its figures come from the real tools' results. */
export interface Demonstration {
  question: string;
  /** What it shows. One with no title is not suggested. */
  title?: string;
  /** What the model thinks before its first call. */
  reasoning?: string;
  /** The calls of a round need no result of each other. */
  rounds: ScriptedCall[][];
  answer(results: string[]): string;
  /** What a right answer looks like, for the judge. */
  expected: RegExp;
}

export interface Suggestion {
  title: string;
  question: string;
}

const search = (query: string): ScriptedCall => ({
  purpose: `Look up ${query}`,
  tool: 'web_search',
  input: () => query,
});
const saveNote = (text: string): ScriptedCall => ({
  purpose: `Save the note "${text}"`,
  tool: 'save_note',
  input: () => text,
});
const HIGHEST = 'Which place in the notes is the highest?';
const metres = (result = ''): string | undefined => /(\d+) m\b/.exec(result)?.[1];

export const DEMONSTRATIONS: Demonstration[] = [
  {
    title: 'Early starts',
    question: 'How many Eiffel Towers would reach the top of Mount Fuji?',
    rounds: [
      [
        search('the summit of Mount Fuji'),
        search('how tall the Eiffel Tower is'),
        search('whether antennas count'),
      ],
      [
        {
          purpose: 'Divide the greater height by the smaller',
          tool: 'calculator',
          input: ([fuji, tower]) => `roundTo(${metres(fuji)} / ${metres(tower)}, 1)`,
        },
      ],
    ],
    answer: (results) => `About ${results.at(-1)} Eiffel Towers.`,
    expected: /^About \d+\.\d Eiffel/,
  },
  {
    title: 'A table',
    question: 'Compare Mount Fuji, Angel Falls and the Eiffel Tower.',
    rounds: [
      [
        search('the summit of Mount Fuji'),
        search('the drop of Angel Falls'),
        search('how tall the Eiffel Tower is'),
      ],
    ],
    answer: (results) =>
      ['Mount Fuji', 'Angel Falls', 'Eiffel Tower'].reduce(
        (table, name, index) => `${table}\n| ${name} | ${metres(results[index])} m |`,
        '**Mount Fuji** is the highest by far.\n\n| Place | Height |\n| --- | --: |',
      ),
    expected: /(\d+ m \|[^]*){3}/,
  },
  {
    question: 'How do sea otters sleep?',
    rounds: [[search('how sea otters sleep')]],
    answer: ([found]) => found!,
    expected: /kelp/,
  },
  {
    title: 'Prefetch',
    question: 'Where is order A-1042?',
    reasoning: 'The user names an order. I know nothing of it, so I should look it up before I say anything.',
    rounds: [[{ purpose: 'Track order A-1042', tool: 'track_order', input: () => 'A-1042' }]],
    answer: ([found]) => found!,
    expected: /arrives/,
  },
  {
    title: 'Sub-agent',
    question: 'Have a researcher find the highest place in the notes.',
    rounds: [[{ purpose: 'Ask the researcher', tool: 'researcher', input: () => HIGHEST }]],
    answer: ([found]) => `The researcher reports: ${found}`,
    expected: /\d+ m\b/,
  },
  {
    question: HIGHEST,
    rounds: [[{ purpose: 'Read the notes', tool: 'read_notes', input: () => 'heights' }]],
    answer: ([notes]) =>
      notes!
        .split(/(?<=\.) /)
        .toSorted((one, other) => Number(metres(other) ?? 0) - Number(metres(one) ?? 0))[0]!,
    expected: /\d+ m\b/,
  },
  {
    title: 'Approval',
    question: 'Save a note that the otters are fed at noon.',
    rounds: [[saveNote('The otters are fed at noon.')]],
    answer: ([saved]) => saved!,
    expected: /^Saved/,
  },
  {
    title: 'Two approvals',
    question: 'Save two notes: buy kelp, and clean the pool.',
    rounds: [[saveNote('Buy kelp.'), saveNote('Clean the pool.')]],
    answer: (saved) => saved.join('\n\n'),
    expected: /^Saved[^]*Saved/,
  },
];

export const SUGGESTIONS: Suggestion[] = [
  ...DEMONSTRATIONS.flatMap(({ title, question }) => (title ? { title, question } : [])),
  { title: 'A sum', question: 'What is (25 * 3 + 100) / 7?' },
];

const NUMBER = String.raw`(?:[1-9]\d{0,2}(?:,\d{3})+|0|[1-9]\d*)(?:\.\d+)?`;
const OPERAND = String.raw`[-(\s]*${NUMBER}[)\s]*`;
const SUM = new RegExp(
  String.raw`^(?:what is |what's |calculate )?(${OPERAND}(?:[-+*/^×÷]${OPERAND})+)[=?.]*$`,
  'i',
);
const DATE = /\d{4}([-/])\d\d?\1\d\d?\b|\b\d\d?([-/])\d\d?\2\d{4}/;
const MAX_SUM_LENGTH = 200;

/** The demonstration for a listed question, or for a message that is one sum and nothing else. */
export function demonstrationOf(question: string): Demonstration | undefined {
  const plain = (text: string): string =>
    text
      .trim()
      .toLowerCase()
      .replace(/[?.!]$/, '');
  const listed = DEMONSTRATIONS.find((each) => plain(each.question) === plain(question));
  const sum =
    question.length > MAX_SUM_LENGTH || DATE.test(question) ? undefined : SUM.exec(question.trim())?.[1];
  if (listed || !sum) return listed;
  const call = {
    purpose: 'Work out the sum',
    tool: 'calculator',
    input: () => sum.replaceAll(',', '').trim(),
  };
  return { question, rounds: [[call]], answer: ([value]) => value!, expected: /^(about )?-?\d/ };
}
