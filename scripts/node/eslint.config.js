const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-eval": "error", "no-shadow": "error", "prefer-const": "error" } },
  { files: ["audit/**"], languageOptions: { globals: globals.browser } },
  { files: ["scripts/**", "tests/**"], languageOptions: { sourceType: "commonjs", globals: globals.node } },
  // The functions that these checks hand to the browser run there.
  { files: ["tests/audit/formats/page_checks.js"], languageOptions: { globals: globals.browser } },
];
