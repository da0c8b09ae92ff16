"""Match channels to a rig."""
