"""Blender's animation system in numpy. Times here are frames."""
