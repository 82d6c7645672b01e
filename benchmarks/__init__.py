"""The speed and cost of the whole product, beside its peers. `scripts/bench` runs it."""
