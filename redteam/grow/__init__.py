"""Which requirements of the prompt the suite guards, and new cases for those that it does not."""
