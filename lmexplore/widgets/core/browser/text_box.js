// The text box and its rows: examples, the caret, a click on a token, and copying ids.

function useTextBox(root, kernel, live) {
  const box = () => root.querySelector("textarea[data-live]");

  root.addEventListener("click", ({ target }) => {
    const { example, copy } = target.closest("button")?.dataset ?? {};
    if (example) {
      box().focus({ preventScroll: true });
      box().select();
      document.execCommand("insertText", false, example); // the only way to write that Ctrl+Z can undo
    }
    if (copy) copyText(copy, target);
    const token = target.closest("[data-part=tokens] [data-name] .lmx-token");
    if (token && getSelection().type !== "Range") {
      kernel.sendLatest("compare.select", { name: token.closest(".lmx-row").dataset.name, position: positionOf(token) });
    }
  });

  // The rows scroll to the caret. Python draws only a stretch of a long text, so it is told when the caret leaves that.
  function followCaret() {
    if (!box()?.matches(":focus")) return;
    live.follow(caretOf(box()));
    const { from, to } = root.querySelector("[data-from]")?.dataset ?? {}, values = from && liveValues(box());
    if (from && (values.caret < +from || values.caret > +to)) kernel.sendLatest("compare.type", values);
  }
  document.addEventListener("selectionchange", followCaret);
  root.addEventListener("input", followCaret);
  root.addEventListener("focusout", () => live.follow(null));
  return () => document.removeEventListener("selectionchange", followCaret);
}
