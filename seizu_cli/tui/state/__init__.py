"""What the app knows, apart from how it is drawn."""
