// Usage: check_cyclonedx.js FILE
// Checks the document against CycloneDX's own schema, and then what a schema cannot: its references, its
// licence expressions and its package URLs. Prints the parts of each package URL, as packageurl-js reads them.
const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { Validation } = require("@cyclonedx/cyclonedx-library");
const { PackageURL } = require("packageurl-js");
const parseExpression = require("spdx-expression-parse");

async function check(text) {
  const errors = await new Validation.JsonStrictValidator("1.5").validate(text);
  assert.equal(errors, null, `the schema refuses it: ${JSON.stringify(errors)}`);

  const bom = JSON.parse(text);
  const components = [bom.metadata.component, ...bom.components];
  const ids = new Set(components.map((component) => component["bom-ref"]));
  assert.equal(ids.size, components.length, "two components share a reference");
  for (const id of bom.dependencies.flatMap(({ ref, dependsOn }) => [ref, ...dependsOn])) {
    assert(ids.has(id), `no component is ${id}`);
  }
  for (const { expression } of components.flatMap((component) => component.licenses ?? [])) {
    if (expression) parseExpression(expression);
  }
  const purls = components.filter(({ purl }) => purl).map((it) => [it.name, PackageURL.fromString(it.purl)]);
  console.log(JSON.stringify(Object.fromEntries(purls)));
}

check(readFileSync(process.argv[2], "utf8"));
