"""From a model that fails to one that works (`fix`), or to the least that fails (`reduce`)."""
