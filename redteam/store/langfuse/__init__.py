"""All that we ask of a Langfuse server, with every URL."""
