import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error", "no-shadow": "error" } },
  {
    files: ["dashboard/**"],
    ignores: ["**/*.worklet.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      // What was heard or read must reach the page as text, never as markup.
      "no-restricted-properties": [
        "error",
        { property: "innerHTML" },
        { property: "outerHTML" },
        { property: "insertAdjacentHTML" },
      ],
    },
  },
  { files: ["dashboard/**/*.worklet.js"], languageOptions: { globals: globals.audioWorklet } },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
];
