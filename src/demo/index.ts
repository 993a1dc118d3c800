// What the command and the chat example share. It is `#demo` within the package, and no part of the API.
export { chooseModel } from './choose-model.js';
export { SUGGESTIONS } from './demonstrations.js';
export { demoScript } from './script.js';
export { demoTools } from './tools.js';
