"""Measure the verdict's false alarms and power on simulated tables."""
