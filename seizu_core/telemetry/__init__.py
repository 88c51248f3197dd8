"""OpenTelemetry traces. With no endpoint, nothing of it is imported."""
