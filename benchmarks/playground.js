// Sets `window.waited` to the seconds from the start of navigation, or from a key, to the presentation of the frame that
// answers it. The page draws all that is in view in one go, with its finding. Then a dot is put on the page, and Element
// Timing says when its frame was presented.

{
  let since = 0, dot = null;
  addEventListener("keydown", (event) => ([since, window.waited] = [event.timeStamp, null]), true);
  new MutationObserver((records) => {
    if (!records.some(({ target }) => target.matches?.("[data-finding]"))) return;
    dot?.remove();
    dot = document.body.appendChild(Object.assign(document.createElement("div"), { textContent: ".", elementTiming: "dot" }));
    dot.style = "position:fixed; top:0; left:0; width:20px; height:20px; contain:strict";
  }).observe(document, { subtree: true, childList: true });
  new PerformanceObserver((entries) => {
    window.waited = (entries.getEntries().at(-1).renderTime - since) / 1000;
  }).observe({ type: "element" });
}
