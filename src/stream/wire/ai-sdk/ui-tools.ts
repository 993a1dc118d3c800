import type { ResultOf } from '../../../protocol/tool.js';

/** A text input is sent as `{ input }`. */
type UITool<Run> = Run extends (args: infer Args, ...rest: never[]) => infer Returned
  ? { input: [Args] extends [string | null] ? { input: string } : Args; output: ResultOf<Returned> }
  : never;

/** The types of the `tool-NAME` parts of a record of tools, for `UIMessage<unknown, UIDataTypes, UIToolsOf<typeof tools>>`. */
export type UIToolsOf<Tools> = {
  [Name in keyof Tools & string]: UITool<Tools[Name] extends { execute: infer Run } ? Run : Tools[Name]>;
};
