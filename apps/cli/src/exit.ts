export const Exit = { done: 0, planFails: 1, badInput: 2, ourFault: 3 } as const;
