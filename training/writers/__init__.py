"""Generated writers: a signature as a movement, how it varies, and how others imitate it."""
