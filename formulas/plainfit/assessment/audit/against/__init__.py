"""An equation against a reference: where the two differ, by how much, and why."""
