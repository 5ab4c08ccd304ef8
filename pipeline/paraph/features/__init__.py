"""From a signature to arrays. Each compiled kernel lies in a file beside its caller."""
