export {
  type Script,
  scriptedModel,
  type ScriptedModel,
  type ScriptedReply,
  type ScriptOptions,
} from './testing/scripted-model.js';
export { scriptedServer, type ScriptedServer } from './testing/scripted-server.js';
