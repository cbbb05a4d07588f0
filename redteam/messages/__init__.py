"""Our words in English and Chinese, and the words of others made safe to show."""
