"""The release, which pyproject.toml and blender_manifest.toml repeat."""

VERSION = "0.1.0"
