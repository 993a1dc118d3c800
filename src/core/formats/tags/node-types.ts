import type { Format, FormatTypes } from '../types.js';

export interface TagOptions<Name extends string = string> {
  /** The tags that it holds, among prose. With none, its body is raw text. */
  children?: readonly Name[];
  /** Drops a code fence that begins a raw body, and its closing line. */
  unfence?: boolean;
  /** Its body is JSON, as a `jsonFormat` reads it. */
  body?: Format;
}

/** How far a JSON body has come: it is streaming, it is whole, or its schema has given its output. */
type Stage = 'partial' | 'fields' | 'output';

type BodyOf<Tags, Options, At extends Stage> = Options extends {
  body: Format<infer Types extends FormatTypes>;
}
  ? Types[At] | (At extends 'partial' ? undefined : never)
  : Options extends { children: readonly (infer Child extends keyof Tags)[] }
    ? NodeList<Tags, Child, At>
    : 'children' | 'body' extends keyof Options
      ? unknown
      : string;

export interface TagNode<Tags, Name extends keyof Tags, At extends Stage> {
  tag: Name;
  attributes: Record<string, string>;
  closed: boolean;
  body: BodyOf<Tags, Tags[Name], At>;
}

type NodeList<Tags, Name extends keyof Tags, At extends Stage> = (
  string | { [Each in Name]: TagNode<Tags, Each, At> }[Name]
)[];

export interface TagTypes<Tags> {
  output: NodeList<Tags, keyof Tags, 'output'>;
  partial: NodeList<Tags, keyof Tags, 'partial'>;
  fields: NodeList<Tags, keyof Tags, 'fields'>;
  tags: {
    [Name in keyof Tags & string]: {
      open: TagNode<Tags, Name, 'partial'>;
      closed: TagNode<Tags, Name, 'fields'>;
    };
  };
}
