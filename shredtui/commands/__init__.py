"""The commands that several screens share. Each group works on a `Host`, which is the screen in front."""
