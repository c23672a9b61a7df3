// A model's entries and merges. A BPE's can be cut back to any smaller size, as `Tokenizer.resize` does.
// Ids here are those of the full size. `shownId` gives the id that the smaller tokenizer has.

function runningSums(differences = []) {
  let sum = 0;
  return differences.map((each) => (sum += each));
}

export function entriesOf(model, spellings) {
  const ids = new Map(), ranks = new Map(), outside = new Set(model.outside), fullSize = spellings.length;
  const madeBy = runningSums(model.made), appearsAt = runningSums(model.sizes?.appearsAt);
  const idle = new Set(runningSums(model.sizes?.idle));
  let longest = 0, size = fullSize, shownIds = null;

  spellings.forEach((spelling, id) => {
    if (spelling === null || outside.has(id)) return;
    ids.set(spelling, id);
    longest = Math.max(longest, spelling.length);
  });
  madeBy.forEach((_, rank) => ranks.set(model.lefts[rank] * fullSize + model.rights[rank], rank));

  return {
    longest,
    madeBy,
    idOf(spelling) {
      const id = ids.get(spelling);
      return shownIds && appearsAt[id] > size ? undefined : id;
    },
    rankOf(left, right) {
      const rank = ranks.get(left * fullSize + right);
      return shownIds && (appearsAt[madeBy[rank]] > size || idle.has(rank)) ? undefined : rank;
    },
    shownId: (id) => (shownIds ? shownIds[id] : id),
    resize(newSize) {
      let kept = 0;
      size = newSize;
      shownIds = size < fullSize ? appearsAt.map((at) => (at <= size ? kept++ : -1)) : null;
    },
    // The two parts of the last token that this size has learnt, or null.
    lastMerge() {
      const id = size > model.sizes.least ? appearsAt.indexOf(size) : -1;
      const rank = madeBy.findIndex((made, rank) => made === id && !idle.has(rank));
      return rank < 0 ? null : [model.lefts[rank], model.rights[rank]];
    },
  };
}
