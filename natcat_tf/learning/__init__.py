"""Learning from a user's texts and answers: arrays in, arrays out."""
