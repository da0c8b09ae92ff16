"""Many takes in, a mirrored folder of clips out."""
