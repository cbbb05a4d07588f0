"""The rules of a prompt, what an edit did to them, and the model that drafts cases for either."""
