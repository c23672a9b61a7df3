// Brings the page in line with new HTML in place, so that focus, scroll, drafts and open drawers survive a redraw.

// The user changes these attributes in the browser, so a redraw leaves them alone.
const BROWSER_OWNS = new Set(["open", "hidden", "aria-expanded", "aria-pressed"]);

function morph(parent, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const before = parent.querySelector("[data-reveal]");
  morphChildren(parent, template.content);
  // What opens at the user's wish may lie below the window's edge.
  const after = parent.querySelector("[data-reveal]");
  if (after !== before && parent.matches(":hover, :focus-within")) after?.scrollIntoView({ block: "nearest", behavior: "smooth" });
}

function morphChildren(parent, fresh) {
  const key = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;
  let old = parent.firstChild;
  for (const node of [...fresh.childNodes]) {
    // Look further on for an element with a key, since the elements before it may be gone.
    let match = old;
    while (node.dataset?.key && match && key(match) !== key(node)) match = match.nextSibling;
    if (!match || key(match) !== key(node)) {
      parent.insertBefore(node, old);
      continue;
    }
    while (old !== match) old = removeAndNext(old);
    old = old.nextSibling;
    morphNode(match, node);
  }
  while (old) old = removeAndNext(old);
}

function removeAndNext(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

function morphNode(old, fresh) {
  if (old.isEqualNode(fresh) || old.dataset?.part) return;
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.nodeValue = fresh.nodeValue);
  if (old.matches("[data-wrap]")) return;
  if (old.matches(".lmx-text")) return old.replaceChildren(...fresh.childNodes); // quicker than matching each token
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (BROWSER_OWNS.has(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  morphChildren(old, fresh);
}
