"""From a take to strips, and changes to the lines on a character."""
