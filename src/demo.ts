// What the command and the chat example share. It is `#demo` within the package, and no part of the API.
export { chooseModel } from './demo/choose-model.js';
export { type Suggestion, SUGGESTIONS } from './demo/demonstrations.js';
export { demoScript } from './demo/script.js';
export { demoTools, NOTES } from './demo/tools.js';
