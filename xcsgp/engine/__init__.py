"""XCS itself (Butz et al. 2004, section II). It knows conditions only by their interface."""
