import assert from "node:assert/strict";
import { test, TestContext } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import type { TextDocument } from "vscode";
import { VirtualDocuments } from "../src/virtualDocuments";
import { Document, updates } from "./fakeEditor";

/** A view that shows "first", and a way to change what it is computed from. */
function follow(context: TestContext) {
  const source = { text: "first" };
  const views = new VirtualDocuments("view", async () => source.text);
  const view = new Document(source.text);
  context.after(() => {
    view.close();
    views.dispose();
    updates.length = 0;
  });
  const edit = async (text: string) => {
    source.text = text;
    void views.update(view as unknown as TextDocument);
    await settle();
  };
  return { source, view, edit };
}

test("an update waits for the one before it, and brings only the newest text", async (context) => {
  const { view, edit } = follow(context);
  for (const text of ["second", "third", "fourth"]) {
    await edit(text);
  }
  assert.deepEqual(updates, ["second"]);
  view.applyUpdate();
  await settle();
  assert.deepEqual(updates, ["fourth"]);
});

test("an edit that is undone before its update lands is undone in the view", async (context) => {
  const { view, edit } = follow(context);
  await edit("second");
  await edit("first");
  view.applyUpdate();
  await settle();
  assert.deepEqual(updates, ["first"]);
});

test("an unchanged text is not sent, and holds up nothing", async (context) => {
  const { edit } = follow(context);
  await edit("first");
  await edit("second");
  assert.deepEqual(updates, ["second"]);
});

test("an update that is never applied holds up the next only for a while", async (context) => {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  const { edit } = follow(context);
  await edit("second");
  await edit("third");
  context.mock.timers.tick(10_000);
  await settle();
  assert.deepEqual(updates, ["second", "third"]);
});

test("a closed view gets no more updates", async (context) => {
  const { view, edit } = follow(context);
  await edit("second");
  await edit("third");
  view.close();
  await settle();
  assert.deepEqual(updates, ["second"]);
});

test("an edit made while the view opens is shown", async (context) => {
  const { source, view } = follow(context);
  source.text = "second";
  view.open();
  await settle();
  assert.deepEqual(updates, ["second"]);
});
