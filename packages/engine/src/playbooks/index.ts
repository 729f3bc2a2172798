export { PLAYBOOKS, playbookNamed } from './catalogue.ts';
export { PLAYBOOK_LIMITS } from './limits.ts';
export { PLAYBOOK_GROUPS, type Playbook, type Worked, type WorkedAnswers } from './playbook.ts';
export { askedQuestions, type GivenAnswers, type Question } from './question.ts';
