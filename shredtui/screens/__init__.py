"""The screens of the review desk. Their keys are in `shredtui.keymap`."""
