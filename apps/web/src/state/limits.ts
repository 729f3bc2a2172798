/** Steps share every part that an edit left alone, so each costs little. */
export const UNDO_STEPS = 200;
