"""The built-in tools. Each module is one group, and is imported when it is first needed."""
