"""Every patch of the SDK and of the process."""
