"""Wording, tokenizers and windows, with each Python form beside its graph form."""
