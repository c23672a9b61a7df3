// Reads what `packed` in one_file.py put into the page.

import { fromBase64 } from "../encoder/bytes.js";

export function unpack(root) {
  const bytes = fromBase64(root.querySelector("script[data-packed]").textContent);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

// Starts the page. Until that has worked, the page says that it is only a picture, and its controls are off.
export async function start(root, open) {
  const notice = root.querySelector("[data-still]");
  notice.hidden = true;
  root.ariaBusy = true;
  try {
    open(root, await unpack(root));
    for (const controls of root.querySelectorAll("fieldset")) controls.disabled = false;
  } catch (error) {
    notice.hidden = false;
    throw error;
  } finally {
    root.ariaBusy = false;
  }
}
