// What the command and the chat example share. It is `#demo` within the package, and no part of the API.
export { chooseModel } from './node/demo/choose-model.js';
export { type Suggestion, SUGGESTIONS } from './node/demo/demonstrations.js';
export { demoScript } from './node/demo/script.js';
export { demoTools, NOTES } from './node/demo/tools.js';
