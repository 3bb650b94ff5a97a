// Runs the grammars through the tokenizer that VS Code itself uses.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import * as oniguruma from "vscode-oniguruma";
import * as textmate from "vscode-textmate";

const MARKDOWN = "text.html.markdown";
const contributed: { scopeName: string; path: string; injectTo?: string[] }[] = JSON.parse(
  fs.readFileSync("package.json", "utf8"),
).contributes.grammars;

const registry = new textmate.Registry({
  onigLib: oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => oniguruma),
  getInjections: (scope) => contributed.filter((g) => g.injectTo?.includes(scope)).map((g) => g.scopeName),
  async loadGrammar(scope) {
    const file = contributed.find((grammar) => grammar.scopeName === scope)?.path;
    // An empty grammar stands in for the editor's own Markdown.
    const text = file ? fs.readFileSync(file, "utf8") : JSON.stringify({ scopeName: scope, patterns: [] });
    return textmate.parseRawGrammar(text, "grammar.json");
  },
});

/** Each key of `expected` is a whole token of `source`, and its value the start of that token's innermost scope. */
function check(title: string, scope: string, source: string, expected: Record<string, string>): void {
  test(title, async () => {
    const grammar = (await registry.loadGrammar(scope))!;
    const scopes = new Map<string, string>();
    let state = textmate.INITIAL;
    for (const line of source.split("\n")) {
      const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
      state = ruleStack;
      for (const token of tokens) {
        scopes.set(line.slice(token.startIndex, token.endIndex).trim(), token.scopes.at(-1)!);
      }
    }
    const actual = Object.entries(expected).map(([text, start]) => [text, scopes.get(text)?.slice(0, start.length)]);
    assert.deepEqual(Object.fromEntries(actual), expected);
  });
}

const OP = "entity.name.function.op";
const VALUE = "variable.other.value";
const TYPE = "support.type.builtin";
const DIMENSION = "constant.numeric.dimension";

check("a custom op", "source.mlir", "%sum = arith.addi %a-1, %pair#1 : i32 // why", {
  "%sum": VALUE,
  "arith.addi": OP,
  "%a-1": VALUE,
  "%pair#1": VALUE,
  i32: TYPE,
  why: "comment.line",
});
check("a generic op", "source.mlir", '"acme.go"()[^bb1] {acme.key = "a.b", on = true} : () -> !acme.t', {
  '"acme.go"': OP,
  "^bb1": "entity.name.label",
  "acme.key": "variable.other.property",
  "a.b": "string.quoted",
  true: "constant.language",
  "->": "keyword.operator",
  "!acme.t": "entity.name.type",
});
check("a function", "source.mlir", 'func.func private @f() {\n  call @"a.b"() : () -> ()\n  return\n}', {
  "func.func": OP,
  private: "storage.modifier",
  "@f": "variable.other.constant.symbol",
  '@"a.b"': "variable.other.constant.symbol",
  call: OP,
  return: OP,
});
check("shapes", "source.mlir", "tensor<2x?xbf16>, memref<*xf8E4M3FN>, vector<[4]xi1>, !acme.tile<16x8xui8>", {
  tensor: TYPE,
  "2": DIMENSION,
  "?": DIMENSION,
  bf16: TYPE,
  "*": DIMENSION,
  f8E4M3FN: TYPE,
  "4": DIMENSION,
  i1: TYPE,
  "16": DIMENSION,
  ui8: TYPE,
});
check("a zero dimension is not hexadecimal", "source.mlir", "dense<0xFF> : tensor<0xf32>", {
  dense: "storage.type.attribute",
  "0xFF": "constant.numeric.mlir",
  "0": DIMENSION,
  f32: TYPE,
});
check("ops named after types", "source.mlir", "tensor.empty vector.print index.add", {
  "tensor.empty": OP,
  "vector.print": OP,
  "index.add": OP,
});
check("aliases and maps", "source.mlir", "#map = affine_map<(d0) -> (d0 floordiv 2)>\n1.5e-3", {
  "#map": "entity.other.attribute-name",
  floordiv: "keyword.control",
  "1.5e-3": "constant.numeric",
});
check("a string hides a comment, and ends with its line", "source.mlir", '"x // y\\n\n%next', {
  "x // y": "string.quoted",
  "\\n": "constant.character.escape",
  "%next": VALUE,
});
check("test directives", "source.mlir", "// CHECK-NEXT: x\n// expected-error @+1 {{no}}", {
  "CHECK-NEXT:": "keyword.other.directive",
  "expected-error": "keyword.other.directive",
});

check("a Toy function", "source.toy", "def twice(Pair p) { # why\n  var a<2> = [1.5];\n  return f(transpose(p.left));\n}", {
  def: "storage.type",
  twice: "entity.name.function",
  Pair: "entity.name.type",
  "# why": "comment.line",
  var: "storage.type",
  a: "variable.other.toy",
  "1.5": "constant.numeric",
  return: "keyword.control",
  f: "entity.name.function",
  transpose: "support.function",
  left: "variable.other.property",
});
check("Toy names that look like keywords", "source.toy", "struct Box { var print; var define; var variance; }", {
  Box: "entity.name.type",
  print: "variable.other.toy",
  define: "variable.other.toy",
  variance: "variable.other.toy",
});

check("Markdown fences", MARKDOWN, '```mlir\n%in = a.b "open\n```\n%out\n~~~toy\nvar x\n~~~\n```toys\ndef\n```', {
  "%in": VALUE,
  "%out": MARKDOWN,
  var: "storage.type",
  def: MARKDOWN,
});
