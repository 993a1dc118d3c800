// What the command and the chat example share. It is `#demo` within the package, and no part of the API.
export { chooseModel } from './demo/choose-model.js';
export { SUGGESTIONS } from './demo/demonstrations.js';
export { demoScript } from './demo/script.js';
export { demoTools } from './demo/tools.js';
