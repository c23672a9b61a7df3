// Pointing at a token marks the same characters in every row and shows its id and bytes. It needs no kernel.

function followTokens(root) {
  const TOKEN = ".lmx-token[data-start]";
  const tip = Object.assign(document.createElement("div"), { className: "lmx-tip", role: "status", hidden: true });
  root.style.position = "relative";
  root.append(tip);
  let current = null;

  // In a row that is drawn line by line, a token's offsets count from the start of its line.
  const start = (token) => +token.dataset.start + (token.parentElement.offset ?? 0);
  const stop = (token) => +token.dataset.stop + (token.parentElement.offset ?? 0);
  const overlaps = (a, b) => start(a) < stop(b) && start(b) < stop(a);

  function point(token) {
    for (const marked of root.querySelectorAll(".lmx-marked")) marked.classList.remove("lmx-marked");
    current = token;
    tip.hidden = !token;
    if (!token) return;
    for (const other of token.closest(".lmx-rows").querySelectorAll(TOKEN)) {
      if (overlaps(token, other)) other.classList.add("lmx-marked");
    }
    // The title serves pages with no script; here it would make a second tooltip.
    if (token.title) token.dataset.about = token.title;
    token.removeAttribute("title");
    tip.textContent = token.dataset.about;
    // The tooltip goes at the far end of the token's line, so that it never covers the marks in the other rows.
    const box = token.getClientRects()[0], frame = root.getBoundingClientRect();
    const all = document.createRange();
    all.selectNodeContents(token.closest(".lmx-text-line, .lmx-text"));
    const text = all.getBoundingClientRect(), last = frame.right - tip.offsetWidth;
    const after = Math.min(text.right + 16, last), before = Math.max(text.left - 16 - tip.offsetWidth, frame.left);
    tip.style.left = `${(after > box.right + 40 ? after : before) - frame.left}px`;
    tip.style.top = `${box.top - frame.top - 4}px`;
  }

  function neighbour(rows, key) {
    if (!rows.contains(current)) return rows.querySelector(TOKEN);
    const row = current.closest(".lmx-row");
    if (key === "ArrowUp" || key === "ArrowDown") {
      const next = key === "ArrowUp" ? row.previousElementSibling : row.nextElementSibling;
      return [...(next?.querySelectorAll(TOKEN) ?? [])].find((token) => stop(token) > start(current));
    }
    const tokens = [...row.querySelectorAll(TOKEN)];
    const backwards = (key === "ArrowLeft") !== current.closest(".lmx-text").matches(":dir(rtl)");
    return tokens[tokens.indexOf(current) + (backwards ? -1 : 1)];
  }

  root.addEventListener("pointerover", (event) => point(event.target.closest(TOKEN)));
  root.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && point(null)); // a finger leaves at once
  root.addEventListener("focusout", (event) => event.target.matches(".lmx-rows") && point(null));
  root.addEventListener("keydown", (event) => {
    if (!event.target.matches(".lmx-rows")) return;
    if (event.key === "Escape") point(null);
    if (event.key === "Enter") current?.click();
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    const token = neighbour(event.target, event.key) ?? current;
    token?.scrollIntoView({ block: "nearest" });
    point(token);
  });
  return () => current && !current.isConnected && point(null);
}
