import { memoryStore } from 'stepstream/server';
import { describe } from 'vitest';
import { storeContract } from '../support/store-contract.js';

describe('memoryStore', () => {
  storeContract(() => Array(2).fill(memoryStore()));
});
