"""What each task shows, and what it logs."""
