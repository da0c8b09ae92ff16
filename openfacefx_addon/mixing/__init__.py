"""From the strips back to curves: what the viewport shows."""
