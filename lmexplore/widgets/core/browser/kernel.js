// The page's link to Python. Actions go out as messages, and each is answered in an update of the widget's state.

const QUIET_MS = 1000;
const ENDED = ["restarting", "autorestarting", "dead"];

// `changed` is called after each update and when the kernel has gone, and `sent` after each action.
function connect(model, el, mostSent, changed, sent) {
  const unanswered = new Map(); // message id -> its action and values, in the order of sending
  const held = new Map(); // action -> its latest values, while an earlier message of it is unanswered
  const kernel = model.widget_manager?.kernel; // only JupyterLab has one
  let seen = model.get("span")[1]; // every update up to this one has arrived
  let timer = null, ended = false;

  const actions = () => [...unanswered.values()].filter(({ action }) => action);
  const gone = () => ended || el.classList.contains("jupyter-widgets-disconnected");

  function send(action, values, buffers = []) {
    if (gone()) return;
    const json = JSON.stringify(values), size = buffers[0]?.byteLength ?? new TextEncoder().encode(json).length;
    if (size > mostSent) return send(action.replace(/\..*/, ".too_large"), { size });
    const id = Math.random();
    unanswered.set(id, { action, json });
    model.send({ id, seen, action, values }, undefined, buffers);
    if (action) sent();
  }

  // For typing and dragging. One message is under way at a time, and only the latest value waits behind it.
  function sendLatest(action, values) {
    if (actions().some((each) => each.action === action)) held.set(action, values);
    else send(action, values);
  }

  // For a press. While the kernel is slow to answer, people press again, and mean it once.
  function sendOnce(action, values) {
    if (!actions().some((each) => each.action === action && each.json === JSON.stringify(values))) send(action, values);
  }

  function updated() {
    const [since, latest] = model.get("span"), answered = model.get("answered");
    if (since <= seen) seen = latest;
    while (unanswered.has(answered)) unanswered.delete(unanswered.keys().next().value);
    for (const [action, values] of [...held]) held.delete(action), sendLatest(action, values);
    changed();
    askForNewsLater();
  }

  // Colab may not pass on what a thread sends. So while work runs and nothing arrives, the page asks.
  function askForNewsLater() {
    clearTimeout(timer);
    if (model.get("working") || seen < model.get("span")[1]) timer = setTimeout(() => send(null, {}), QUIET_MS);
  }

  const end = () => ((ended = true), changed());
  const statusChanged = (_, status) => ENDED.includes(status) && end();
  kernel?.statusChanged.connect(statusChanged);
  kernel?.disposed.connect(end);
  model.on("change", updated);
  askForNewsLater();

  function stop() {
    clearTimeout(timer);
    kernel?.statusChanged.disconnect(statusChanged);
    kernel?.disposed.disconnect(end);
    model.off("change", updated);
  }

  return { send, sendLatest, sendOnce, gone, stop, waiting: () => actions().length > 0 };
}
