export {
  type Script,
  scriptedModel,
  type ScriptedModel,
  type ScriptedReply,
  type ScriptOptions,
} from './node/testing/scripted-model.js';
export { scriptedServer, type ScriptedServer } from './node/testing/scripted-server.js';
