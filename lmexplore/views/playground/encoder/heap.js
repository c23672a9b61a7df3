// A binary heap of numbers, which gives the smallest first.

export class Heap {
  #items = [];

  get size() {
    return this.#items.length;
  }

  push(item) {
    const items = this.#items;
    let at = items.length;
    for (; at && items[(at - 1) >> 1] > item; at = (at - 1) >> 1) items[at] = items[(at - 1) >> 1];
    items[at] = item;
  }

  pop() {
    const items = this.#items, smallest = items[0], item = items.pop();
    let at = 0;
    for (let child = 1; child < items.length; at = child, child = 2 * at + 1) {
      if (items[child + 1] < items[child]) child++;
      if (items[child] >= item) break;
      items[at] = items[child];
    }
    if (items.length) items[at] = item;
    return smallest;
  }
}
