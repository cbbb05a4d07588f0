"""`redteam doctor`: check the set-up, with one real trial."""
