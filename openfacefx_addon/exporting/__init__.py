"""From what the viewport shows to files."""
