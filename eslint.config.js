import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "build/"] },
  js.configs.recommended,
  {
    rules: {
      curly: "error",
      eqeqeq: "error",
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe"].map((property) => ({
          property,
          message: "Mail stays text: build nodes.",
        })),
      ],
    },
  },
  {
    files: ["plugin-thunderbird/**"],
    languageOptions: { globals: { ...globals.browser, browser: "readonly" } },
  },
  {
    files: [
      "plugin-thunderbird/{panel,compose}/*.js",
      "plugin-thunderbird/shared/{elements,thread-list}.js",
    ],
    languageOptions: { sourceType: "script" },
  },
  {
    files: ["tests/support/thunderbird*.js", "benchmarks/*.js"],
    languageOptions: {
      sourceType: "script",
      globals: {
        ChromeUtils: "readonly",
        Cc: "readonly",
        Ci: "readonly",
        Cu: "readonly",
        Services: "readonly",
        window: "readonly",
      },
    },
  },
];
