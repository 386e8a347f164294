// Generates src/api/contract.d.ts from the OpenAPI document on standard input. With --check, exits
// with status 1 if that file is out of date, and writes nothing.
import { readFileSync, writeFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import openapiTS, { astToString } from "openapi-typescript";

const target = new URL("../src/api/contract.d.ts", import.meta.url);
const contract = await json(process.stdin);

// Every error response is a Problem, so merge their codes into one union type.
const codes = new Set();
for (const { responses = {} } of Object.values(contract.paths).flatMap(Object.values)) {
  for (const status of Object.keys(responses).filter((status) => status >= "400")) {
    for (const code of responses[status]["x-error-codes"] ?? []) codes.add(code);
    delete responses[status];
  }
}
contract.components.schemas.Problem.properties.code.enum = [...codes].sort();

const generated = astToString(await openapiTS(contract, { defaultNonNullable: false }), {
  formatOptions: { removeComments: true },
});
const types = `// Generated from the API's OpenAPI contract by \`make app-types\`. Do not edit.
${generated.replace(/^ +(get|put|post|delete|options|head|patch|trace)\?: never;\n/gm, "")}`;

if (!process.argv.includes("--check")) {
  writeFileSync(target, types);
} else if (readFileSync(target, "utf8") !== types) {
  console.error("The wallet app's types no longer match the API. Run `make app-types`.");
  process.exit(1);
}
