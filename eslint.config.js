import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target", "public", "members"] },
  js.configs.recommended,
  { files: ["static/**", "src/**"], languageOptions: { globals: globals.browser } },
  { files: ["tests/**", "bench/**"], languageOptions: { globals: globals.node } },
  { files: ["tests/browser/*.js"], languageOptions: { globals: globals.browser } },
];
