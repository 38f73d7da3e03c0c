// Code editors and terminals. Each draws its text itself and takes keys through a hidden field.

const EDITORS = [
  { root: ".cm-editor", input: ".cm-content", line: ".cm-line", drawing: ".cm-scroller" },
  {
    root: ".CodeMirror",
    input: "textarea, .CodeMirror-code[contenteditable]",
    line: ".CodeMirror-code .CodeMirror-line",
    drawing: "textarea, .CodeMirror-scroll, .CodeMirror-vscrollbar, .CodeMirror-hscrollbar",
  },
  {
    root: ".monaco-editor[data-uri]",
    input: ".native-edit-context, textarea.inputarea",
    line: ".view-lines > .view-line",
    drawing:
      ".native-edit-context, textarea.inputarea, .ime-text-area, .margin, .editor-scrollable, .minimap",
  },
  {
    root: ".ace_editor:not(.ace_autocomplete)",
    input: ".ace_text-input",
    line: ".ace_line",
    drawing: ".ace_text-input, .ace_gutter, .ace_scroller, .ace_scrollbar",
  },
];
const EDITOR_ROOTS = EDITORS.map((editor) => editor.root).join(", ");
const TERMINAL = ".xterm";
const NOT_CODE =
  ".cm-placeholder, .cm-widgetBuffer, .cm-ySelectionCaret, .CodeMirror-widget, [class*=ghost]";

const editorAt = (el) =>
  el.matches(EDITOR_ROOTS) ? EDITORS.find((e) => el.matches(e.root)) : undefined;
const inputOf = (root) => root.querySelector(editorAt(root).input) ?? root;

function codeIn(node) {
  if (isText(node)) return node.data.replaceAll("\u00a0", " ").replace(/[\u200b\u200c]/g, "");
  // CodeMirror 5 draws a tab as spaces, and keeps the real character in an attribute.
  if (!isElement(node) || node.matches(NOT_CODE)) return "";
  return node.getAttribute("cm-text") ?? [...node.childNodes].map(codeIn).join("");
}

/** All the code, which only the page's own scripts can get from an editor. */
function wholeCode(root) {
  answer = null;
  root.dispatchEvent(new Event(`${CHANNEL}#`, { composed: true }));
  return answer ?? [...root.querySelectorAll(editorAt(root).line)].map(codeIn).join("\n");
}

/** The lines of code in sight, and in which directions there are more. */
function visibleCode(root, box) {
  const lines = [...root.querySelectorAll(editorAt(root).line)]
    .map((line) => ({ line, rect: line.getBoundingClientRect() }))
    .sort((a, b) => a.rect.top - b.rect.top);
  const shown = lines.filter(({ rect }) => rect.bottom > box.top + 2 && rect.top < box.bottom - 2);
  const more = [];
  if (lines[0]?.rect.top < box.top - 2) more.push("above");
  if (lines.at(-1)?.rect.bottom > box.bottom + 2) more.push("below");
  return { code: shown.map(({ line }) => codeIn(line)).join("\n"), more };
}
