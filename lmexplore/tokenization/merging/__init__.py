"""Our own BPE trainer, for what the library's cannot do: to carry on from a vocabulary, and to weigh groups."""
