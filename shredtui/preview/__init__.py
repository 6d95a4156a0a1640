"""From fragments at poses to the terminal: a scene is composed into dots, toned, and drawn as a panel."""
