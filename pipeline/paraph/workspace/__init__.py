"""The store's rows as what they stand for: writers, models, mandates and signatures."""
