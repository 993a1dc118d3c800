export {
  type Script,
  scriptedModel,
  type ScriptedModel,
  type ScriptedReply,
  type ScriptOptions,
} from './scripted-model.js';
export { scriptedServer, type ScriptedServer } from './scripted-server.js';
