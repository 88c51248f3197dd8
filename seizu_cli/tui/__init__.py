"""The terminal app. It holds a client, and reads its events."""
