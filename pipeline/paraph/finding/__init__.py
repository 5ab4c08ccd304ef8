"""From pixels to a clean signature: binarise, locate, remove print, normalise."""
