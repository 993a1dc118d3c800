/** The keys under which models write a call as an object: the tool's name, and its arguments. */
export const NAME_KEYS = ['name', 'tool', 'tool_name'];
export const ARGUMENT_KEYS = ['arguments', 'args', 'parameters', 'input', 'tool_input'];
