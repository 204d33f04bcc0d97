"""Estimators, their variance and intervals, multiple testing, sample sizes and geometry."""
