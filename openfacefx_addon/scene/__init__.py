"""Blender data: characters, strips and what they show. Nothing here draws or reports."""
