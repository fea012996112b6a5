// Parses the LogQL query on standard input with Grafana's grammar. Prints the fields that it names
// as JSON, or the place of a syntax error and exits with 1.
import { readFileSync } from "node:fs";
import { parser } from "@grafana/lezer-logql";

const query = readFileSync(0, "utf8");
const fields = new Set();
const indexed = new Set();
let selectorEnd = 0;

parser.parse(query).iterate({
  enter({ type, from, to }) {
    const text = query.slice(from, to);
    if (type.isError) {
      console.error(`syntax error after: ${query.slice(0, from)}`);
      process.exit(1);
    }
    if (type.name === "Selector") selectorEnd = to;
    if (type.name === "Identifier" || type.name === "LabelName") {
      fields.add(text);
      if (to <= selectorEnd) indexed.add(text);
    }
    // To the grammar, a template is just a string.
    if (type.name === "LineFormatExpr") {
      for (const [action] of text.matchAll(/\{\{.*?\}\}/g)) {
        for (const [, field] of action.matchAll(/\.(\w+)/g)) fields.add(field);
      }
    }
  },
});

console.log(JSON.stringify({ all: [...fields], indexed: [...indexed] }));
