"""From an image and the workspace to a verdict, for a batch on a worker or one image at once."""
