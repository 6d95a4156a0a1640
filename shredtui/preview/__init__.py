"""From fragments at poses to terminal cells: scene, then compose, tone, cells and marks."""
