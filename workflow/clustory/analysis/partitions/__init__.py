"""Candidate partitions, their scores, and the recommendation among them."""
