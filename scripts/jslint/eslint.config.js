import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { ignores: ["internal/browser/tab/js/**"], languageOptions: { globals: globals.node } },
  {
    // These files share one scope, which only tsc sees whole.
    files: ["internal/browser/tab/js/**/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
  {
    files: ["**/*.jsx", "e2e/frameworks/testdata/*/web/src/*.js"],
    languageOptions: { globals: globals.browser, parserOptions: { ecmaFeatures: { jsx: true } } },
  },
];
