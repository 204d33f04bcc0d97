"""A site made from data: its readers, pools and timing, and a model of its clicks."""
