const js = require("@eslint/js");

// tsc checks the names in what is shipped.
module.exports = [js.configs.recommended, { rules: { "no-undef": "off" } }];
