"""The screens for what the vaults hold."""
