import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['**/testdata/', '**/*.min.js'] },
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      eqeqeq: ['error', 'smart'],
      'no-eval': 'error',
      'no-throw-literal': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  // Modules run on Node.js; plain scripts run in a page.
  { files: ['**/*.mjs'], languageOptions: { globals: globals.nodeBuiltin } },
  { files: ['**/*.js'], languageOptions: { globals: globals.browser } },
];
