"""How `locate` works: read the description, measure each element against it, and weigh that."""
