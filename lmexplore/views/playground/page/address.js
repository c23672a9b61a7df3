// The page's state lives in the fragment of its address, so that a link shares an example. A fragment reaches no server.

const ADDRESS_PAUSE_MS = 300; // browsers limit how often a page may change its address

export const readAddress = () => new URLSearchParams(location.hash.slice(1));

export function addressWith(values) {
  const address = new URL(location.href);
  // Mail and chat programs leave a last punctuation mark out of a link. A plus stands for a space.
  address.hash = `${new URLSearchParams(values)}`.replace(/[*._+-]$/, (mark) => (mark === "+" ? "%20" : `%${mark.charCodeAt().toString(16).toUpperCase()}`));
  return address.href;
}

// Calls `read` now, and whenever the reader follows a link. Returns a function to call when `values()` has changed.
export function followAddress(read, values) {
  let timer = null;
  function write() {
    clearTimeout(timer);
    timer = null;
    try {
      history.replaceState(null, "", addressWith(values()));
    } catch {
      // A frame in a sandbox may not change its address. The page works without.
    }
  }
  addEventListener("hashchange", () => (clearTimeout(timer), read(readAddress())));
  addEventListener("blur", () => timer && write()); // on the way to the address bar
  read(readAddress());
  return () => {
    clearTimeout(timer);
    timer = setTimeout(write, ADDRESS_PAUSE_MS);
  };
}
