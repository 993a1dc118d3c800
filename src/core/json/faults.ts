/** Why a text is no value. With `misread` it may be one, and is to be read again. */
export type Fault = 'syntax' | 'keyTwice' | 'tooDeep' | 'backslashes' | 'misread';

/** What a model is told of the faults that it cannot see from the syntax. */
export const FAULTS: Partial<Record<Fault, string>> = {
  keyTwice: 'A key is given twice. Give each only once.',
  tooDeep: 'The value is nested too deeply.',
  backslashes: 'A string has single backslashes that could mean two things. Write each backslash as \\\\.',
};
