import type { Labels } from '../../protocol/step.js';

/** The usual Chinese labels, beside the English ones that such models mix in. */
export const chineseLabels: Labels = {
  thought: ['思考', '想法', 'Thought'],
  action: ['行动', '动作', 'Action'],
  input: ['行动输入', '动作输入', 'Action Input'],
  answer: ['最终答案', '最终回答', 'Final Answer'],
  observation: ['观察', '观察结果', 'Observation'],
};
