"""Results for a paper: one Table, which a comparison, a curve and a parity table all become, and its formats."""
