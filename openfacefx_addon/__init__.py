"""The Blender add-on."""
