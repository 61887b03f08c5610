/** Highlighting. It only colours words: planproof itself reads the text, and finds the errors. */

import { json } from "@codemirror/lang-json";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";
import type { Format } from "./protocol";

/** The first pattern that matches gives a token its kind. */
function language(comment: string, rules: [RegExp, string | null][]) {
  return StreamLanguage.define({
    languageData: { commentTokens: { line: comment } },
    token(stream) {
      const rule = rules.find(([pattern]) => stream.match(pattern));
      if (!rule) stream.next();
      return rule?.[1] ?? null;
    },
  });
}

const words = (list: string) => new RegExp(`^(?:${list.trim().split(/\s+/).join("|")})(?![\\w$#])`);

const smv = language("--", [
  [/^--.*/, "comment"],
  [
    words(`MODULE VAR IVAR FROZENVAR DEFINE CONSTANTS ASSIGN INIT INVAR TRANS ISA FAIRNESS JUSTICE COMPASSION
      SPEC CTLSPEC LTLSPEC PSLSPEC INVARSPEC COMPUTE NAME MIN MAX case esac init next process self`),
    "keyword",
  ],
  [words("boolean word array of signed unsigned"), "typeName"],
  [words("[AEFGHOSTUVXYZ] [AE]B?[XFG] BU mod xor xnor in union"), "operatorKeyword"],
  [words("TRUE FALSE"), "bool"],
  [/^\d\w*/, "number"],
  [/^[A-Za-z_][\w$#]*(?:-[\w$#]+)*/, null],
]);

const pddl = language(";", [
  [/^;.*/, "comment"],
  [/^(?::[\w-]+|(?:define|domain|problem)(?![\w-]))/i, "keyword"],
  [/^(?:and|or|not|imply|forall|exists|when|either|increase|decrease|assign)(?![\w-])/i, "operatorKeyword"],
  [/^\?[\w-]+/, "typeName"],
  [/^\d[\d.]*/, "number"],
  [/^[\w-]+/, null],
]);

const colours = HighlightStyle.define([
  { tag: tags.comment, class: "token-comment" },
  { tag: [tags.keyword, tags.propertyName], class: "token-keyword" },
  { tag: tags.operatorKeyword, class: "token-operator" },
  { tag: [tags.typeName, tags.string], class: "token-type" },
  { tag: [tags.number, tags.bool, tags.null], class: "token-value" },
]);

export function highlighting(format: Format, name: string): Extension {
  const byFormat = { smv, pddl, english: [], task: yaml(), trace: yaml() };
  return [/\.jsonl?$/i.test(name) ? json() : byFormat[format], syntaxHighlighting(colours)];
}
