// The player of a saved replay. Python has drawn every step, so this only chooses which is shown.

import { followAddress } from "./address.js";
import { start } from "./unpack.js";

function openPlayer(root, steps) {
  const [slider, box] = root.querySelectorAll("input"), play = root.querySelector("[data-play]"), last = steps.length - 1;
  let shown = 0, timer = null;

  function show(number) {
    shown = Math.max(0, Math.min(Math.round(number) || 0, last));
    slider.value = box.value = shown;
    root.querySelector("[data-step]").innerHTML = steps[shown];
    if (shown === last) stop();
  }

  function stop() {
    clearInterval(timer);
    play.ariaPressed = false;
  }

  const remember = followAddress((values) => show(+values.get("merge")), () => (shown ? { merge: shown } : {}));
  const go = (number) => (show(number), remember());

  play.addEventListener("click", ({ detail }) => {
    if (detail > 1) return; // a double click acts once
    if (play.ariaPressed === "true") return stop();
    play.ariaPressed = true;
    timer = setInterval(() => go(shown + 1), +play.dataset.play);
    go(shown === last ? 0 : shown + 1);
  });
  slider.addEventListener("input", () => go(+slider.value));
  box.addEventListener("focus", stop);
  box.addEventListener("change", () => go(box.value ? +box.value : shown));
  for (const button of root.querySelectorAll("[data-nudge]")) button.addEventListener("click", () => (stop(), go(shown + +button.dataset.nudge)));
}

start(document.querySelector(".lmx-saved-replay"), openPlayer);
