import js from "@eslint/js";

export default [
  { ignores: ["page/uplot/"] },
  js.configs.recommended,
  {
    // Plain scripts that share one scope, as a page on a disk cannot load modules. tsc checks the names.
    files: ["page/*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Names must stay text.",
        })),
      ],
    },
  },
];
