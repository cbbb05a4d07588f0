"""`redteam.yaml`, and the files and functions that it names."""
