// Copies a text, and says so on the button that asked.

const COPIED_MS = 1500;

// Unlike navigator.clipboard, this also works where a server is reached over plain HTTP.
function copyText(text, button) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
    event.stopPropagation();
  };
  button.label ??= button.textContent;
  addEventListener("copy", fill, true);
  if (document.execCommand("copy")) button.textContent = "Copied";
  removeEventListener("copy", fill, true);
  setTimeout(() => (button.textContent = button.label), COPIED_MS);
}
