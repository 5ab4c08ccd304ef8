"""The review queue: its order, its pictures and its page."""
