import css from "@eslint/css";
import js from "@eslint/js";
import compat from "eslint-plugin-compat";
import escompat from "eslint-plugin-escompat";
import globals from "globals";

// The plugins read the oldest browsers from guinote/web/.browserslistrc.
export default [
  {
    files: ["**/*.js"],
    languageOptions: { globals: globals.browser },
    plugins: { compat, escompat },
    settings: { lintAllEsApis: true },
    rules: {
      ...js.configs.recommended.rules,
      ...escompat.configs["flat/recommended"].rules,
      "compat/compat": "error",
      eqeqeq: "error",
      "no-eval": "error",
      "no-shadow": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Build nodes with dom.js, so that users' text stays text.",
        })),
      ],
      "no-restricted-syntax": [
        "error",
        {
          selector: "CallExpression[callee.name=/^t[cn]?$/] > :first-child:not(Literal).arguments",
          message: "A text must be a literal, for tools/catalogue.py to find.",
        },
      ],
    },
  },
  {
    files: ["**/*.css"],
    language: "css/css",
    plugins: { css },
    rules: {
      // What is allowed besides only adds polish where it is known.
      "css/use-baseline": ["error", { available: 2022, allowProperties: ["accent-color", "outline", "resize", "user-select"] }],
    },
  },
];
