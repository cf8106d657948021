# The built-in arms that answer with an edit.

# The real change, which passes every task that holds.
gold: {kind: gold}

# No edit, which passes none.
noop: {kind: noop}
